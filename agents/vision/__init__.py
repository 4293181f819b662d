"""From a picture to the things in it, for the reference policies."""
