"""How observations and actions are laid out for a server. docs/reference/policy-servers.md describes each key."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from flyproof.agents.agent import MAX_SIDE
from flyproof.agents.executors import EXECUTORS
from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats
from flyproof.core.settings import Settings, single_value
from flyproof.envs.sensing import history_fault

DIRECTIONS = {"f": (1, 0, 0), "b": (-1, 0, 0), "l": (0, 1, 0), "r": (0, -1, 0), "u": (0, 0, 1), "d": (0, 0, -1)}
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
RADIANS = {"rad": 1.0, "deg": math.pi / 180}

Term = Literal[
    "x",
    "y",
    "z",
    "yaw",
    "turned",
    "sin_yaw",
    "cos_yaw",
    "vx",
    "vy",
    "vz",
    "tilt",
    "path_length",
    "time",
    "zero",
    "landed",
    "energy_used",
    "energy_left",
]
Column = Literal["x", "y", "z", "yaw", "tilt", "stop", "decline", "skip"]
Side = Annotated[int, Field(gt=0, le=MAX_SIDE)]


def _listed(given: object) -> object:
    return () if given is None else given if isinstance(given, list | tuple) else (given,)


def _axes(given: str) -> str:
    letters = "frd" if given.lower() == "ned" else given.lower()
    if len(letters) != 3 or not np.abs([DIRECTIONS.get(letter, (0, 0, 0)) for letter in letters]).sum(axis=0).all():
        raise ValueError(f"give where x, y and z point as three of f, b, l, r, u, d, such as flu or frd, not {given!r}")
    return letters


def _executor(name: str) -> str:
    if name not in EXECUTORS.names():
        raise unknown_name("executor", name, EXECUTORS.names())
    return name


def _columns(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    if twice := next((name for name in columns if name != "skip" and columns.count(name) > 1), None):
        raise ValueError(f"{twice} is listed twice")
    return columns


Keys = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Numbers = Annotated[tuple[float, ...], BeforeValidator(_listed), Field(min_length=1)]


class Conventions(Settings):
    """The axes and units of the server's numbers."""

    axes: Annotated[str, AfterValidator(_axes)] = "flu"
    # The way a positive yaw turns. None: right if y points right, and for rdf.
    yaw: Literal["left", "right"] | None = None
    length: Literal["m", "cm", "mm", "ft"] = "m"
    angle: Literal["rad", "deg"] = "rad"

    @property
    def to_metres(self) -> Floats:
        """(3, 3): the server's row vector times this is (forward, left, up) in metres."""
        return METRES[self.length] * np.array([DIRECTIONS[letter] for letter in self.axes], dtype=float)

    @property
    def to_yaw(self) -> float:
        """The server's yaw times this is counter-clockwise radians."""
        turns_right = self.yaw == "right" if self.yaw else self.axes[1] == "r" or self.axes == "rdf"
        return -RADIANS[self.angle] if turns_right else RADIANS[self.angle]


class ObservationWiring(Conventions):
    """What a request holds."""

    image: Keys = ("observation/image",)
    blank_images: Keys = ()
    image_size: Annotated[tuple[Side, Side], single_value()] = (224, 224)
    image_layout: Literal["hwc", "chw"] = "hwc"
    colors: Literal["rgb", "bgr"] = "rgb"
    depth: Keys = ()
    instruction: Keys = ("prompt",)
    state: dict[str, tuple[Term, ...]] = Field(default={"observation/state": ("x", "y", "z", "yaw")})
    seed: Keys = ()
    reset: Keys = ()
    constants: dict[str, JsonValue] = Field(default_factory=dict)
    # From the name of a sensor to its keys.
    cameras: dict[str, Keys] = Field(default_factory=dict)
    camera_depths: dict[str, Keys] = Field(default_factory=dict)
    intrinsics: dict[str, Keys] = Field(default_factory=dict)
    ranges: dict[str, Keys] = Field(default_factory=dict)
    imu: Keys = ()
    history: int = 0
    history_period: float = 0.1

    @model_validator(mode="after")
    def _history_can_be_kept(self) -> Self:
        if fault := history_fault(self.history, self.history_period):
            raise ValueError(fault)
        return self


class ActionWiring(Conventions):
    """What a reply means."""

    key: Keys = ("actions",)
    columns: Annotated[tuple[Column, ...], AfterValidator(_columns)] = ("x", "y", "z", "yaw")
    kind: Literal["velocity", "step", "pose"] = "velocity"
    frame: Literal["heading", "start"] | None = None  # None: start for poses, heading for the rest
    period: PositiveFloat = 0.1
    chunk: PositiveInt | None = None
    scale: Numbers = (1.0,)
    offset: Numbers = (0.0,)
    stop_key: str | None = "done"
    decline_key: str | None = "decline"
    stop_above: float = 0.5
    tilt_deg: float | None = Field(default=None, ge=-90, le=90)


class Wiring(Settings):
    """All that decides how a server's policy flies."""

    rate: PositiveFloat | None = None  # None: once an action's period
    latency: float = Field(default=0.0, ge=0)
    executor: Annotated[str, AfterValidator(_executor)] = "queue"
    max_speed: PositiveFloat = 5.0
    max_yaw_rate: PositiveFloat = 6.0
    trained_for: Keys = ()
    observation: ObservationWiring = ObservationWiring()
    action: ActionWiring = ActionWiring()

    @classmethod
    def layered(cls, *layers: Mapping[str, Any]) -> Self:
        """Each layer overrides the keys that it gives, in `observation` and `action` too."""
        merged: dict[str, Any] = {}
        for layer in layers:
            for key, value in layer.items():
                merged[key] = {**merged.get(key, {}), **value} if isinstance(value, Mapping) else value
        try:
            wiring = cls.model_validate(merged)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise InputError(f"The wiring that the server announces is not valid: {where}: {fault['msg']}.") from error
        action = wiring.action
        for name, numbers in (("scale", action.scale), ("offset", action.offset)):
            if len(numbers) not in (1, len(action.columns)):
                raise InputError(f"action.{name} has {len(numbers)} numbers for {len(action.columns)} columns.")
        return wiring
