"""Training the instruction reader: its labels, its grammar and its recipe."""
