"""Searching for a policy's failures, shrinking them, and pinning one of each cause.

A `Variation` is a seed with changes. `guide` proposes some, a worker makes the most promising into a saved episode
(`editing`, `trials`), and the batch runner flies that like a pin. `shrinking` then takes the changes away again.
"""

from flyproof.runners.falsify.cases import Case, Findings
from flyproof.runners.falsify.flights import SearchStoppedError
from flyproof.runners.falsify.limits import SearchLimits
from flyproof.runners.falsify.search import falsify

__all__ = ["Case", "Findings", "SearchLimits", "SearchStoppedError", "falsify"]
