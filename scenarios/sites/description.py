"""The site file. Metres, z up, with the floor's top at z = 0."""

import math
from itertools import pairwise
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from flyproof.core.errors import unknown_name
from flyproof.core.settings import Settings
from flyproof.scenarios.episode import Split
from flyproof.scenarios.tasks.custom import ColorName
from flyproof.scenarios.world import PROPS
from flyproof.scenarios.world.props import rgb_of

FORMAT = 1
REACH = 1000.0  # m from the origin; the camera works in float32
GREY = (0.62, 0.62, 0.6)


def _increasing(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError(f"should be [low, high], not [{span[0]:g}, {span[1]:g}]")
    return span


def _known_prop(kind: str) -> str:
    if kind not in PROPS:
        raise unknown_name("prop", kind, PROPS)
    return kind


def _plain(phrase: str) -> str:
    if not phrase.strip() or set(phrase) & set("(){}|"):
        raise ValueError(f"{phrase!r} should be plain words, with no brackets or bars")
    return " ".join(phrase.split())


Coordinate = Annotated[float, Field(ge=-REACH, le=REACH)]
Height = Annotated[float, Field(ge=0.1, le=20)]
AisleName = Annotated[str, BeforeValidator(str), Field(pattern=r"^[A-Za-z0-9]{1,6}$")]
Extent = Annotated[tuple[Coordinate, Coordinate], AfterValidator(_increasing)]
Phrase = Annotated[str, Field(max_length=80), AfterValidator(_plain)]
Level = Annotated[float, Field(ge=0, le=1)]
Paint = Annotated[
    tuple[Level, Level, Level], BeforeValidator(lambda color: rgb_of(color) if isinstance(color, str) else color)
]
"""A colour's name, or sRGB."""


class Area(Settings):
    """A rectangle, seen from above."""

    x: Extent
    y: Extent


class Volume(Area):
    """A box along the axes."""

    z: Extent

    @property
    def corners(self) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
        """The low one and the high one."""
        return (self.x[0], self.y[0], self.z[0]), (self.x[1], self.y[1], self.z[1])


class Solid(Volume):
    """A piece of the building, written by hand."""

    name: Phrase = "building"  # what a collision is said to be with
    color: Paint = GREY
    yaw_deg: float = 0.0  # about its own centre


class Doorway(Settings):
    """An upright rectangular hole in the building, which can be flown through either way."""

    at: tuple[Coordinate, Coordinate]  # its middle
    yaw_deg: float  # the direction through it
    width: float = Field(gt=0, le=20)
    z: Extent

    def surround(self, margin: float) -> Volume:
        """The box that holds the hole and this much of the wall round it."""
        cos, sin = abs(math.cos(math.radians(self.yaw_deg))), abs(math.sin(math.radians(self.yaw_deg)))
        (x, y), half = self.at, self.width / 2 + margin
        dx, dy = margin * cos + half * sin, margin * sin + half * cos
        return Volume(x=(x - dx, x + dx), y=(y - dy, y + dy), z=(self.z[0] - margin, self.z[1] + margin))


class PlacedProp(Settings):
    """One of the catalogue's props, added to the site."""

    kind: Annotated[str, AfterValidator(_known_prop)]
    color: ColorName
    at: tuple[Coordinate, Coordinate]
    yaw_deg: float = 0.0


class Target(Settings):
    """Something that an instruction can name."""

    region: Volume | None = None  # whatever of the building is inside
    opening: Doorway | None = None
    prop: PlacedProp | None = None
    words: tuple[Phrase, ...] = Field((), max_length=50)  # each completes "the ..."; by default its name

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(given is not None for given in (self.region, self.opening, self.prop)) != 1:
            raise ValueError("give one of region, opening and prop")
        return self


class StartRegion(Area):
    """Where flights may begin."""

    splits: tuple[Split, ...] = Field(get_args(Split), min_length=1)


class SiteLabel(Settings):
    """One label, as surveyed. It faces its aisle's centre line."""

    text: Annotated[str, Field(pattern=r"^[ -~]{1,14}$")]  # as much as its QR code holds
    at: tuple[Coordinate, Coordinate, Height]  # its centre
    bay: int = Field(ge=1)
    shelf: int = Field(ge=1)


class SiteAisle(Settings):
    """The gap between two rack faces, with their labels. Left and right are as seen from `entry`."""

    entry: tuple[Coordinate, Coordinate]  # on its centre line, level with the racks' near ends
    end: tuple[Coordinate, Coordinate]
    width: float = Field(ge=1, le=20)  # from face to face
    bays: int | None = Field(None, ge=1, le=49)  # of equal length on each side, with one label on each shelf
    shelves: tuple[Height, ...] = Field((), max_length=20)  # the height of each one's labels
    sides: tuple[Literal["left", "right"], ...] = Field(("left", "right"), min_length=1)
    labels: tuple[SiteLabel, ...] = Field((), max_length=2000)  # in place of `bays` and `shelves`

    @model_validator(mode="after")
    def _has_labels(self) -> Self:
        if math.dist(self.entry, self.end) < 1:
            raise ValueError("entry and end must be at least 1 m apart")
        if (self.bays is None) == bool(self.shelves) or bool(self.shelves) == bool(self.labels):
            raise ValueError("give either bays and shelves, or labels")
        if any(upper - lower < 0.25 for lower, upper in pairwise(self.shelves)):
            raise ValueError("give shelves from the lowest up, at least 0.25 m apart")
        way = complex(*self.end) - complex(*self.entry)
        for label in self.labels:
            place = (complex(*label.at[:2]) - complex(*self.entry)) / way * abs(way)
            if abs(abs(place.imag) - self.width / 2) > 0.5 or not -0.5 <= place.real <= abs(way) + 0.5:
                raise ValueError(f"the label {label.text!r} is over 0.5 m from both faces of this aisle")
        return self


class SiteFile(Settings):
    """The contents of a site file."""

    format: int = Field(ge=1)
    scene: str | None = None  # a .npz beside this file: from `flyproof site import`, or an episode's
    floor: Area | None = None  # for a site with no scene
    solids: tuple[Solid, ...] = Field((), max_length=5000)
    targets: dict[Phrase, Target] = Field(default_factory=dict, max_length=100)
    aisles: dict[AisleName, SiteAisle] = Field(default_factory=dict, max_length=100)
    starts: tuple[StartRegion, ...] = Field(min_length=1, max_length=100)

    @model_validator(mode="before")
    @classmethod
    def _is_not_newer(cls, value: Any) -> Any:
        """Before anything else, since a newer file's keys would be reported as misspelt."""
        if isinstance(value, dict) and isinstance(version := value.get("format"), int) and version > FORMAT:
            raise ValueError(f"this site has format {version}, and this Flyproof reads up to {FORMAT}: upgrade it")
        return value

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if (self.scene is None) == (self.floor is None):
            raise ValueError("give either scene or floor")
        meanings: dict[str, str] = {}
        for name, target in self.targets.items():
            for phrase in target.words or (name,):
                if (other := meanings.setdefault(phrase.casefold(), name)) != name:
                    raise ValueError(f"targets: {phrase!r} would name both {other!r} and {name!r}")
        return self
