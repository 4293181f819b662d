"""The types of task: what each puts in the warehouse, and how it is checked, flown and worded."""

from flyproof.scenarios.legs.approach import GoToLeg
from flyproof.scenarios.legs.relative import MoveLeg, PauseLeg
from flyproof.scenarios.tasks.generator import StagePair, Step, TaskGenerator
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError

__all__ = [
    "GoToLeg",
    "MoveLeg",
    "PauseLeg",
    "PlacedObject",
    "Placement",
    "StagePair",
    "Step",
    "TaskGenerator",
    "UnfitError",
]
