"""The script's work at the racks, from their shape and the white of their labels."""

from functools import partial

import numpy as np

from flyproof.agents.piloting.drone import Flying
from flyproof.agents.piloting.occupancy import center_of
from flyproof.agents.piloting.pilot import CannotError, Pilot
from flyproof.agents.piloting.racks import Lane, fit_lane, fly_along
from flyproof.agents.piloting.searching import Found, explore, look_round
from flyproof.agents.script.blobs import WHITE, colors_of
from flyproof.scenarios.meaning import Deed

LOWEST_LABEL = 0.35  # m
PITCHES = np.arange(0.7, 1.75, 0.02)  # m between shelves
BAYS = (2.0, 2.58)  # m long: of shelving, and of pallet racks
WIDTHS = (1.6, 3.15)  # m, of an aisle
USUAL_SHELVES = (1, 2, 3)


class ScriptPilot(Pilot):
    """It reads nothing. It takes a named aisle to be the first that it finds, and counts bays from its mouth."""

    SEARCH = 25.0

    def _any_lane(self) -> Flying[Lane]:
        """Ends looking along it."""
        drone, lanes = self.drone, list[Lane]()
        if drone.is_blind:
            raise CannotError("It cannot see an aisle.")

        def found() -> bool:
            if not lanes and (lane := fit_lane(drone)) and WIDTHS[0] < lane.width < WIDTHS[1]:
                lanes.append(lane)
            return bool(lanes)

        yield from look_round(drone, found)
        yield from explore(self.navigator, found, self.SEARCH, self._racks)
        if not lanes:
            raise CannotError("No aisle can be seen.")
        lane = lanes[0]
        yield from self.navigator.travel(lane.at - 1.2 * lane.direction)
        while abs((yaw := drone.facing(lane.direction)) - drone.yaw) > 0.1:
            yield drone.command(yaw=yaw)
        return fit_lane(drone) or lane

    def _racks(self) -> complex:
        """The middle of all that is tall."""
        tall = center_of(*np.nonzero(self.senses.map.occupied[..., 3:5].any(axis=2)))
        return complex(tall.mean()) if len(tall) else 0j

    def _search_aisle(self, aisle: str | None, found: Found) -> Flying[None]:
        if aisle is not None:
            yield from self._any_lane()
        yield from super()._search_aisle(aisle, found)

    def _face_slot(self, deed: Deed) -> Flying[None]:
        drone, bay, shelf = self.drone, deed.bay or 1, (deed.shelves or (1,))[0]
        lane = yield from self._any_lane()
        pitch, face = self._pitch(lane), lane.faces[bay % 2 == 0]
        goal = face.before(lane.at + lane.direction * BAYS[pitch > 1.0] * ((bay - 1) // 2 + 0.5))
        height = LOWEST_LABEL + pitch * (shelf - 1) + 0.3
        yield from self.navigator.travel(goal, max(height, 1.1))
        drone.tilt, until = 0.0, drone.time + 3.5
        while drone.time < until:
            yield self.navigator.slide(drone.closing_on(goal, 0.5), height, drone.facing(-face.normal))

    def _scan(self, deed: Deed) -> Flying[None]:
        lane = yield from self._any_lane()
        pitch, shelves, direction = self._pitch(lane), list(deed.shelves or USUAL_SHELVES), lane.direction
        # A sign hangs over the mouth, so it climbs just inside.
        yield from self.navigator.travel(lane.at + 0.6 * direction, self.drone.height, within=0.15)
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
