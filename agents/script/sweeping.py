"""The script's work at the racks, from their shape and the white of their labels."""

from functools import partial

import numpy as np

from flyproof.agents.piloting.drone import Flying
from flyproof.agents.piloting.pilot import CannotError, Pilot
from flyproof.agents.piloting.racks import Lane, fly_along
from flyproof.agents.script.blobs import WHITE, colors_of
from flyproof.scenarios.meaning import Deed

LOWEST_LABEL = 0.35  # m
PITCHES = np.arange(0.7, 1.75, 0.02)  # m between shelves
USUAL_SHELVES = (1, 2, 3)


class ScriptPilot(Pilot):
    """It reads nothing, so it declines what is named by a letter or a number."""

    SEARCH = 15.0

    def _face_slot(self, deed: Deed) -> Flying[None]:
        raise CannotError("It cannot read labels.")

    def _scan(self, deed: Deed) -> Flying[None]:
        if deed.aisle is not None:
            raise CannotError("It cannot read signs.")
        lane = yield from self._lane()
        assert lane is not None
        pitch, shelves, direction = self._pitch(lane), list(deed.shelves or USUAL_SHELVES), lane.direction
        yield from self.navigator.travel(lane.nearest(lane.at - 0.3 * direction), self.drone.height)
        for side in deed.sides or ("left", "right"):
            for shelf in shelves:
                height = partial(float, LOWEST_LABEL + pitch * (shelf - 1))
                yield from fly_along(self.navigator, lane.faces[side == "right"], direction, height, None)
                direction = -direction
            shelves.reverse()

    def _pitch(self, lane: Lane) -> float:
        """Between shelves: the spacing at which most pixels lie in the racks' fronts, white ones first."""
        cloud = self.drone.cloud()
        local = (cloud.at - lane.at) / lane.direction
        front = cloud.where((np.abs(np.abs(local.imag) - lane.width / 2) < 0.04) & (local.real < 7.0))
        weights = 1.0 + 3.0 * (colors_of(front.rgb) == WHITE)
        rows = LOWEST_LABEL + PITCHES[:, None, None] * np.array([[1], [2]])
        return float(PITCHES[((np.abs(front.height - rows) < 0.08) @ weights @ [1.0, 0.7]).argmax()])
