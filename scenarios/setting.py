"""The keys of a scenario file that say where its stages happen, and what else goes on there."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from flyproof.core.errors import unknown_name
from flyproof.core.settings import Settings
from flyproof.scenarios.sites.description import Coordinate
from flyproof.scenarios.task import PositiveSpan
from flyproof.scenarios.tasks.generator import AnyStage
from flyproof.scenarios.world import LOOKS, PLANS

LOWEST_HOVER = 0.15  # m; a start that is no higher is on the floor


class Start(Settings):
    """Where the vehicle starts. What is not given is drawn."""

    height: PositiveSpan = (1.0, 2.4)  # from the ground, that at which the reference levels off
    tilt_deg: float = Field(default=-15.0, ge=-90, le=90)  # of the camera, as far as its mount allows
    on_ground: bool = False  # on a pad of its own; so it does too if the first stage is `takeoff`
    at: tuple[Coordinate, ...] | None = Field(default=None, min_length=2, max_length=3)  # in a site: x, y and perhaps z
    yaw_deg: float | None = None  # in a site; counterclockwise from its x axis

    @property
    def grounded(self) -> bool:
        """Whether the file says that the vehicle stands on something."""
        return self.on_ground or (self.at is not None and len(self.at) == 3 and self.at[2] <= LOWEST_HOVER)


class Traffic(Settings):
    """What moves in the background."""

    workers: int = Field(default=2, ge=0, le=10)  # the most; each episode draws how many
    forklift: float = Field(default=0.3, ge=0, le=1)  # the chance of one, where there is room
    in_the_way: bool = False  # among the racks, they may cross the way that the task needs


def _known(what: str, names: tuple[str, ...]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise unknown_name(what, name, names)
        return name

    return AfterValidator(check)


class Warehouses(Settings):
    """Which generated warehouses to draw from. With no names, any that the split allows."""

    plans: tuple[Annotated[str, _known("floor plan", PLANS)], ...] = ()
    looks: tuple[Annotated[str, _known("look", tuple(LOOKS))], ...] = ()


class ChangeOfPlan(Settings):
    """A new instruction, which replaces the one before in flight."""

    after: PositiveSpan  # s since the start
    within: PositiveFloat | None = None  # s in which to do it, which the words state
    stages: tuple[AnyStage, ...] = Field(min_length=1, max_length=8)

    @model_validator(mode="after")
    def _comes_in_time(self) -> Self:
        if self.after[1] > 3000:
            raise ValueError("a change must come within 3000 s")
        return self
