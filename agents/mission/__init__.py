"""The mission manager: the active stage, the progress in it, and what has been seen on the way."""
