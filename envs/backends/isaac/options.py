"""How a user describes their Isaac Sim installation."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt, field_validator

from flyproof.envs.backend import BackendOptions
from flyproof.envs.backends.level import Level

_PRIM_PATH = re.compile(r"(/[^\W\d]\w*)+")


class OwnStage(Level):
    """Fly in the user's stage. Whatever it does not supply is added to it."""

    stage: str = Field(min_length=1)  # a file, a URL, or /Isaac/... under NVIDIA's assets
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # of the scene, on the floor, in the stage's metres

    @field_validator("objects")
    @classmethod
    def _are_separate_prims(cls, objects: dict[str, str]) -> dict[str, str]:
        for path in objects.values():
            if not _PRIM_PATH.fullmatch(path):
                raise ValueError(f"{path!r} is not a prim path such as /World/Drum")
            if inner := next((other for other in objects.values() if other.startswith(f"{path}/")), None):
                raise ValueError(f"{inner} is part of {path}, so it cannot play another object")
        return objects

    @property
    def file(self) -> Path | None:
        """The stage, if it is on this machine."""
        remote = "://" in self.stage or self.stage.startswith("/Isaac/")
        return None if remote else Path(self.stage).expanduser().absolute()


class IsaacOptions(BackendOptions):
    """docs/reference/isaac-sim.md describes each."""

    python: str | None = None
    gpus: tuple[NonNegativeInt, ...] = Field((0,), min_length=1)
    timeout: float = Field(default=60.0, gt=0, le=600)  # wall-clock s for a physics step or a picture
    load_timeout: float = Field(default=600.0, gt=0, le=800)  # for starting, loading, and a first picture
    frames: int = Field(default=2, ge=1, le=500)  # rendered for each picture
    brightness: float = Field(default=1.0, ge=0, le=1000)  # of our lights
    level: OwnStage | None = None

    @property
    def capacity(self) -> int:
        """One worker, with an Isaac Sim of its own, for each entry of `gpus`."""
        return len(self.gpus)

    def behaviour(self) -> dict[str, Any]:
        """The options that can change a flight."""
        return self.model_dump(mode="json", include={"frames", "brightness", "level"}, exclude_defaults=True)
