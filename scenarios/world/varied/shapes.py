"""The shapes that each kind of prop comes in, at true size."""

from collections.abc import Callable

from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.models import MODELS
from flyproof.scenarios.world.parts import Row, stretch

Model = Callable[[Rgb], list[Row]]


def _standard(kind: str, across: float, up: float) -> Model:
    """The standard hall's model, which is larger than life, brought to its true size."""
    return lambda color: stretch(MODELS[kind](color), across, up)


SHAPES: dict[str, dict[str, Model]] = {kind: {"standard": _standard(kind, 1.0, 1.0)} for kind in MODELS}
SHAPES["drum"] = {"steel": _standard("drum", 0.82, 0.83)}
SHAPES["cone"] = {"traffic": _standard("cone", 0.66, 0.72)}
