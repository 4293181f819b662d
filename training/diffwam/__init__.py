"""Training DiffWAM: the rewriter, the video model with self-play, then the readouts."""
