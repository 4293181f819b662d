"""Training what the reference policies see with: a detector, and a recogniser of what it finds."""
