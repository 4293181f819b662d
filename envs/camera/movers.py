"""The movers' parts as table rows, posed ahead of a flight's clock."""

import numpy as np

from flyproof.envs.camera.table import Rows, rows_of
from flyproof.scenarios.reference import PERIOD
from flyproof.scenarios.scene import Scene

TICKS_A_SECOND = round(1 / PERIOD)
AHEAD = 32  # ticks posed at once


class MoverRows:
    """Posing costs numpy as much for one time as for a dozen, and a flight asks for one tick after another."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._ahead: dict[float, Rows] = {}

    def at(self, time: float) -> Rows:
        """The same rows whatever was asked before."""
        if time not in self._ahead:
            tick = round(time * TICKS_A_SECOND, 0)
            if tick / TICKS_A_SECOND != time:
                return rows_of(self._scene.moving_parts(time))
            times = (tick + np.arange(AHEAD, dtype=float)) / TICKS_A_SECOND
            self._ahead = dict(zip(times.tolist(), rows_of(self._scene.moving_parts(times)), strict=True))
        return self._ahead[time]
