"""Looking for something that has not been seen yet."""

import math
from collections.abc import Callable

import numpy as np
from scipy import ndimage

from flyproof.agents.piloting.drone import Drone, Flying
from flyproof.agents.piloting.navigation import CRUISE_HEIGHT, CRUISE_TILT, Navigator
from flyproof.agents.piloting.occupancy import CELL, cells_of, center_of

WORTH = 14.0  # m that it is worth flying to reach a place that is wholly unseen

Found = Callable[[], object]
"""Whether the search is over."""


def look_round(drone: Drone, found: Found = lambda: False, sense: int = 1) -> Flying[None]:
    """Turn on the spot until the image has swept all round."""
    end, z, at = drone.yaw + sense * 0.78 * math.tau, drone.z, drone.at
    drone.tilt = CRUISE_TILT
    while not found() and sense * (end - drone.yaw) > 0:
        yield drone.command(drone.closing_on(at, 0.5), z, drone.yaw + sense)


def explore(
    navigator: Navigator, found: Found, distance: float = math.inf, near: Callable[[], complex] = lambda: 0j
) -> Flying[None]:
    """Fly from one edge of what has been seen to the next, for at most `distance`, favouring those `near` a point."""
    drone, seen = navigator.drone, navigator.senses.map.seen
    end, tried = drone.observation.odometry.path_length + distance, list[complex]()
    while not found() and (goal := _frontier(navigator, near(), tried)) is not None:
        tried.append(goal)
        row, column = cells_of(goal)
        began = drone.time
        while not found() and abs(goal - drone.at) > 0.8:
            if drone.observation.odometry.path_length > end:
                return
            if drone.time > began + 2.0 and seen[row - 4 : row + 5, column - 4 : column + 5].mean() > 0.9:
                break
            if navigator.senses.map.closed[row, column] or (plan := navigator.steer(goal, CRUISE_HEIGHT)) is None:
                break
            yield plan
        if abs(goal - drone.at) <= 0.8:
            yield from look_round(drone, found)


def _frontier(navigator: Navigator, near: complex, tried: list[complex]) -> complex | None:
    """The seen place that borders on most that is unseen, for the least flying."""
    drone, occupancy = navigator.drone, navigator.senses.map
    rows, columns = np.flatnonzero(occupancy.seen.any(axis=1)), np.flatnonzero(occupancy.seen.any(axis=0))
    if not len(rows):
        return None
    low, high = complex(center_of(rows[0], columns[0])), complex(center_of(rows[-1], columns[-1]))
    grid = navigator.grid(low, high, 2.0, 2.6)
    across, along = np.ogrid[: grid.room.shape[0], : grid.room.shape[1]]
    places = complex(*grid.origin[:2]) + CELL * (across + 1j * along)
    seen = ndimage.binary_closing(occupancy.seen[cells_of(places)])
    roomy = grid.room[..., 1:3].min(axis=2) > 0.3
    # Unseen places count only as far as they can be reached from seen ones, so not through a wall.
    unseen = ndimage.binary_dilation(seen & roomy, iterations=6, mask=roomy) & ~seen
    gain = 2.0 * ndimage.uniform_filter(unseen.astype(np.float32), 11)
    costs = grid.route_to([drone.at.real, drone.at.imag, drone.z]).costs()[..., 2 if grid.room.shape[2] > 2 else -1]
    scores = 0.6 * costs + 0.6 * np.abs(places - near) - WORTH * gain
    scores[~(seen & roomy) | (gain < 0.2)] = np.inf
    for place in (*tried, drone.at):
        scores[np.abs(places - place) < 1.5] = np.inf
    return complex(places.flat[scores.argmin()]) if np.isfinite(scores.min()) else None
