"""Logs that are tables of text."""
