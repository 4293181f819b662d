"""The regression gate: a candidate run against a baseline, paired episode by episode."""

from flyproof.runners.gate.baseline import Baseline, Mark, write_baseline
from flyproof.runners.gate.comparison import Comparison, compare
from flyproof.runners.gate.paired import PairedTest, Verdict
from flyproof.runners.gate.sides import Pair, Side

__all__ = ["Baseline", "Comparison", "Mark", "Pair", "PairedTest", "Side", "Verdict", "compare", "write_baseline"]
