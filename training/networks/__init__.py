"""Building blocks that the reference policies' networks share."""
