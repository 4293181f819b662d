"""How far a search may change a scenario's episodes."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from flyproof.core.errors import unknown_name
from flyproof.core.settings import Settings, single_value
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.world import PROPS

Range = Annotated[tuple[float, float], single_value()]
DISTURBANCES = tuple(name for name in Disturbance.model_fields if name != "clutter")  # which would change the layout
USUAL_DISTURBANCES = {"light": (0.5, 1.5), "wind": (0.0, 4.0)}


def _prop(kind: str) -> str:
    if kind not in PROPS:
        raise unknown_name("prop", kind, PROPS)
    return kind


class SearchLimits(Settings):
    """The contents of a `--limits` file. A limit of 0, an empty list or `false` turns that change off."""

    start: float = Field(default=1.0, ge=0, le=3)  # m by which the start may move, at its own height
    turn_deg: float = Field(default=20.0, ge=0, le=180)  # by which the heading at the start may change
    objects: tuple[Annotated[str, AfterValidator(_prop)], ...] = ("pillar", "drum", "cone", "crate", "ladder", "bin")
    object_gap: Range = (0.3, 3.0)  # m between the added object's edge and the target's
    timing: float = Field(default=8.0, ge=0, le=60)  # s by which passers-by may be early or late
    wording: bool = True
    disturbance: dict[str, Range] | None = None  # None: `USUAL_DISTURBANCES`, but for those that the scenario sets

    @model_validator(mode="after")
    def _ranges_are_possible(self) -> Self:
        if not 0 <= self.object_gap[0] <= self.object_gap[1] <= 20:
            raise ValueError("object_gap takes metres from 0 to 20, the lower end first")
        for name, (low, high) in (self.disturbance or {}).items():
            if name not in DISTURBANCES:
                raise unknown_name("disturbance to search", name, DISTURBANCES)
            if low > high:
                raise ValueError(f"{name}: give the lower end first")
            try:
                Disturbance(**{name: low}), Disturbance(**{name: high})
            except ValidationError as error:
                raise ValueError(f"{name}: {error.errors()[0]['msg']}") from error
        return self

    def beside(self, own: Disturbance) -> Self:
        """With the ranges that hold for a scenario whose own disturbance that is."""
        usual = {name: ends for name, ends in USUAL_DISTURBANCES.items() if name not in own.model_fields_set}
        return self if self.disturbance is not None else self.model_copy(update={"disturbance": usual})
