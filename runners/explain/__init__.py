"""Which kinds of episode a policy fails, from a run folder alone."""

from flyproof.runners.explain.explanation import Explanation, Finding, explain

__all__ = ["Explanation", "Finding", "explain"]
