"""Small re-implementations of the policies that WareFly-VLA (arXiv 2610.08526) compares."""
