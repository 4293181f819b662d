"""The mission manager: which stage is active, and the progress in it. It holds no model."""

import numpy as np

from flyproof.agents.situation import Recall, situation
from flyproof.agents.trajectory import turned
from flyproof.envs.observation import Odometry
from flyproof.scenarios.scene import Floats

DONE = 0.5  # the completion probability at which a stage is done
SETTLING = 1.1  # s for which a stage that is done stays active, so that one that ends at rest comes to rest


class Mission:
    """`glimpses` are the encoder's estimates from the flight's first frame, one for each stage."""

    def __init__(self, glimpses: Floats, odometry: Odometry) -> None:
        self.stage = 0
        self._glimpses, self._opening = glimpses, odometry
        self._origin, self._recall = odometry, Recall()
        self._done_at: float | None = None

    def situation(self, time: float, odometry: Odometry) -> Floats:
        """What to tell the networks now. The next stage begins here if it is due."""
        if self._done_at is not None and time >= self._done_at + SETTLING:
            self.stage += 1
            self._origin, self._done_at = odometry, None
            self._recall = Recall.from_glimpse(self._glimpses[self.stage], _relative(odometry, self._opening))
        since = _relative(odometry, self._origin)
        flown = odometry.path_length - self._origin.path_length
        return situation(since[:3], since[3], flown, odometry.tilt, self._recall)

    def hear(self, time: float, estimate: Floats, completion: float) -> bool:
        """Take what the networks made of that situation, and say whether the whole mission is done."""
        if self._recall.end is None:
            self._recall = self._recall.with_first(estimate)
        if completion < DONE:
            return False
        if self.stage == len(self._glimpses) - 1:
            return True
        if self._done_at is None:
            self._done_at = time
        return False


def _relative(odometry: Odometry, origin: Odometry) -> Floats:
    return np.array([*turned(odometry.position - origin.position, -origin.yaw), odometry.yaw - origin.yaw])
