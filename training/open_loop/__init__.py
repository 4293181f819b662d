"""Scoring an agent's answers without flying them: against the reference, or against a dataset."""
