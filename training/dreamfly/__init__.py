"""Training DreamFly: a teacher that flies discrete moves, its flights, and the policy."""
