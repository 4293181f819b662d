"""A flight: what the checks judge, from a simulator or a real log."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats
from flyproof.scenarios.sensors import Camera

PAUSE = 10.0  # s for which a policy may hold still without ending its flight
STILL_DISTANCE = 0.15  # m and
STILL_ANGLE = np.radians(10)  # within which it is holding still
TAKEN_OFF = 0.3  # m from a start on the ground, in any direction, beyond which the vehicle has left it


class Ending(StrEnum):
    """How a simulated flight ended."""

    STOPPED = "stopped"  # the agent said so, and the vehicle braked
    DECLINED = "declined"  # the agent would not do it, and the vehicle braked; `ending_detail` is its reason
    LANDED = "landed"  # it held still on a surface for longer than a pause
    SETTLED = "settled"  # it held still in the air for longer than a pause
    DURATION = "duration"  # a task that is judged over a fixed time reached it
    TIME_LIMIT = "time_limit"
    COLLISION = "collision"
    BATTERY_EMPTY = "battery_empty"
    INVALID_PLAN = "invalid_plan"  # not finite, or beyond the agent's declared limits
    AGENT_ERROR = "agent_error"  # the agent raised or missed its deadline


@dataclass(frozen=True, eq=False)
class Flight:
    """N samples in the world frame. Between them the vehicle flies straight and turns the shorter way.

    A real log may have only `time` and `position`; the simulator fills every field.
    """

    time: Floats  # (N,), increasing
    position: Floats  # (N, 3)
    yaw: Floats | None = None
    contact: NDArray[np.bool_] | None = None  # touching anything
    roll: Floats | None = None
    pitch: Floats | None = None
    tilt: Floats | None = None  # of the camera, positive up
    contact_with: tuple[str, ...] | None = None  # the object's name, or ""
    clearance: Floats | None = None  # from the hull to the nearest solid thing but the landing surface
    person_distance: Floats | None = None  # from the hull to the nearest person; inf with nobody about
    target_in_view: NDArray[np.bool_] | None = None
    waiting: NDArray[np.bool_] | None = None  # holding for the policy's answer, so not still by its own choice
    braking: NDArray[np.bool_] | None = None  # coming to rest after the policy said Stop
    ending: Ending | None = None
    ending_detail: str = ""  # such as the agent's exception
    energy: Floats | None = None  # Wh used so far
    held_up: tuple[tuple[str, ...], ...] | None = None  # the movers that stood waiting for it since the sample before

    def timetable_time(self, mover: str | None, time: Floats) -> Floats:
        """How far through its timetable the mover of this name had come, at these seconds since the first sample.

        One that waits for the vehicle falls behind by as long as it waited.
        """
        if self.held_up is None:
            return time
        waited = np.diff(self.time, prepend=self.time[0]) * [mover in names for names in self.held_up]
        return time - np.interp(time, self.time - self.time[0], np.cumsum(waited))

    def camera_poses(self, camera: Camera) -> tuple[Floats, Floats]:
        """Where that camera was: (N, 3), and (N, 3, 3) from its axes (x along the optical axis, y left, z up).

        Angles that the flight lacks are taken for 0.
        """
        from scipy.spatial.transform import Rotation  # slow to import, and reading results does not need it

        yaw, pitch, roll, tilt = (
            np.zeros(len(self.time)) if angle is None else angle
            for angle in (self.yaw, self.pitch, self.roll, self.tilt)
        )
        body = Rotation.from_euler("ZYX", np.column_stack([yaw, pitch, roll]))
        base = Rotation.from_euler("Z", yaw[:, None]) if camera.gimbal else body
        aims = np.array([camera.aim(angle) for angle in tilt.tolist()]) * (1, -1)  # up is a negative turn about y
        return self.position + body.apply(camera.position), (base * Rotation.from_euler("ZY", aims)).as_matrix()

    def part(self, start: int, stop: int | None) -> "Flight":
        """The samples from `start` up to `stop`. Only a part that runs to the end keeps the ending."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        cut: dict[str, Any] = {
            name: value[start:stop] for name, value in values.items() if isinstance(value, np.ndarray | tuple)
        }
        if stop is not None and stop < len(self.time):
            cut |= {"ending": None, "ending_detail": ""}
        return replace(self, **cut)
