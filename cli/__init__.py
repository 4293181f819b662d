"""The `flyproof` command, and all printing."""
