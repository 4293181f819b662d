"""Datasets, the training of the reference policies, and their open-loop scores."""
