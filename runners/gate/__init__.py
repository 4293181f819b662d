"""The regression gate: a candidate run against a baseline, paired episode by episode."""

from flyproof.runners.gate.baseline import Baseline, BaselineEntry, write_baseline
from flyproof.runners.gate.comparison import Comparison, compare
from flyproof.runners.gate.paired import GateDecision, PairedTest
from flyproof.runners.gate.sides import Pair, Side

__all__ = [
    "Baseline",
    "BaselineEntry",
    "Comparison",
    "GateDecision",
    "Pair",
    "PairedTest",
    "Side",
    "compare",
    "write_baseline",
]
