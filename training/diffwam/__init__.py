"""Training DiffWAM: the world model, its critic and self-play, then the readouts."""
