"""Judging a log against the building that it was flown in."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.settings import read_limited
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs.places import Names
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle

BELOW_FLOOR = 0.5  # m


@dataclass(frozen=True, eq=False)
class Building:
    """What a flight is held against besides its task."""

    scene: Scene | None
    vehicle: Vehicle | None
    names: Names = dict
    is_foreign: bool = False  # the log's own clearances, if it has any, were measured to some other building

    @classmethod
    def load(cls, path: Path, vehicle: Vehicle | None) -> "Building":
        """From a site file, or a scene's .npz."""
        from flyproof.scenarios.logs.site_names import SiteNames
        from flyproof.scenarios.sites.fixed import load_site
        from flyproof.scenarios.world.storage import MAX_MESH_BYTES, MAX_UNPACKED, load_scene

        if path.suffix.lower() != ".npz":
            site = load_site(path)
            return cls(site.scene, vehicle, SiteNames(site).written_out, is_foreign=True)
        stored = read_limited(path, MAX_UNPACKED + MAX_MESH_BYTES)
        try:
            return cls(load_scene(stored, path.parent), vehicle, is_foreign=True)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def judge(self, flight: Flight, task: Task) -> Verdict:
        if self.scene is None:
            return judge(flight, task, None, self.vehicle)
        from flyproof.scenarios.movers import as_walked

        if self.is_foreign:
            _require_inside(flight, self.scene)
            flight = replace(flight, clearance=None)
        return judge(flight, task, as_walked(self.scene, flight), self.vehicle)


def _require_inside(flight: Flight, scene: Scene) -> None:
    """A log in another frame would hit nothing, and so pass for the wrong reason."""
    from flyproof.scenarios.geometry import bounds

    low, high = bounds(scene.parts[scene.parts["solid"]])
    low, high, position = low.min(axis=0), high.max(axis=0), flight.position
    outside = ((position[:, :2] < low[:2]) | (position[:, :2] > high[:2])).any(axis=1) | (position[:, 2] < -BELOW_FLOOR)
    if np.mean(outside) > 0.5:
        raise InputError(
            f"most of the flight is outside the building, which covers x {low[0]:.1f} to {high[0]:.1f} and "
            f"y {low[1]:.1f} to {high[1]:.1f}; say where the log's origin is in it with --offset X,Y,Z,YAW"
        )
