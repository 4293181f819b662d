"""A flight's time on the ground: contact from touchdown on, and a position that stands still while the vehicle does."""

from dataclasses import replace

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import touchdown
from flyproof.scenarios.logs.log import Track

FINAL = 0.6  # s before touchdown, over which the height is taken from the velocity
BLEND = 10.0  # s before that, over which the estimate's error is taken to have grown
SAME_SPOT = 0.5  # m from where it stood before, within which the ground is as high as it was then,
DRIFT = 0.75  # if the estimate agrees to within this many metres
LIFT_OFF = 0.1  # m; a detector says "flying" as soon as the rotors spin up
MOVING = 0.25  # m/s up or down


def with_ground(flight: Flight, track: Track) -> tuple[Flight, list[str]]:
    """`track` has the flight's samples, and a land detector."""
    assert track.landed is not None
    time, position = track.time, flight.position.copy()
    contact = track.landed.latest(time) > 0
    if contact.all():  # a vehicle that is carried, or a detector that was not running
        return (flight if np.ptp(position, axis=0).max() > 1.0 else replace(flight, contact=contact)), []
    jumps = np.zeros(len(time)) if track.corrections is None else track.corrections
    height = flight.position[:, 2] - jumps
    descent = _descent(time, height, track.climb)
    notes, airborne = [], 0
    stood: Floats | None = None
    for fired, stop in np.flatnonzero(np.diff(contact, prepend=False, append=False)).reshape(-1, 2):
        if fired == 0:
            position[:stop] = position[stop - 1]
            notes.append("it starts on the ground at ({:z.2f}, {:z.2f}, {:z.2f})".format(*position[0]))
        elif fired <= airborne:  # it never left
            position[fired:stop] = position[fired - 1]
        else:
            contact[fired:stop] = False
            fired = min(touchdown.after_any_fall(time, descent, fired), stop - 1)
            settled = min(np.searchsorted(time, time[fired] + touchdown.RECOVERY), stop - 1)
            top = _top_of_descent(time, height, airborne, fired, height[settled])
            rows = slice(top, fired + 1)
            approach = touchdown.Approach(
                time[rows], height[rows], descent[rows], height[settled], track.lift, track.ground_distance
            )
            sample, evidence, least_speed = approach.touchdown()
            down = top + sample
            level = jumps[down] + _ground_level(time[down : settled + 1], height[down : settled + 1])
            notes.append(f"touchdown at {time[down] - time[0]:.1f} s, by the {evidence} and the land detector")
            same_spot = stood is not None and np.linalg.norm(position[down, :2] - stood[:2]) <= SAME_SPOT
            if stood is not None and same_spot and 0.05 < abs(level - stood[2]) <= DRIFT and position[:, :2].any():
                notes.append(f"it came back to where it stood, so {level - stood[2]:+.2f} m of height is drift")
                level = stood[2]
            flown = slice(airborne, down + 1)
            _lead_down(time[flown], position[flown, 2], np.maximum(descent[flown], 0), level, least_speed)
            position[fired:stop, :2] = position[fired, :2]
            position[down:stop, 2] = level
            position[down : fired + 1, 2] += touchdown.bounce(height[down : fired + 1], descent[down : fired + 1])
            contact[down:stop] = position[down:stop, 2] <= level + 0.02
        stood = position[stop - 1].copy()
        fading = slice(stop, np.searchsorted(time, time[stop - 1] + BLEND))
        share = 1 - (time[fading, None] - time[stop - 1]) / BLEND
        position[fading] += share * (stood - flight.position[stop - 1])
        away = np.flatnonzero(np.abs(position[stop:] - stood).max(axis=1) > LIFT_OFF)
        airborne = stop + (int(away[0]) if len(away) else 0)
        contact[stop:airborne] = True
    return replace(flight, position=position, contact=contact), notes


def _descent(time: Floats, height: Floats, climb: Floats | None) -> Floats:
    """m/s downwards from each sample on: the estimator's velocity, unless the log's heights belie it."""
    ahead = np.minimum(time + max(0.08, float(np.median(np.diff(time)))), time[-1])
    sinking = (height - np.interp(ahead, time, height)) / np.maximum(ahead - time, 1e-6)
    if climb is None:
        return sinking
    stated = np.where(np.isfinite(climb), -climb, sinking)
    # Over a second, since some logs give heights in steps of 0.1 m.
    steady = np.interp(time - 0.5, time, height) - np.interp(time + 0.5, time, height)
    sunk = np.cumsum(stated * np.diff(time, append=time[-1]))
    expected = np.interp(time + 0.5, time, sunk) - np.interp(time - 0.5, time, sunk)
    # Near the ground a barometer moves when the vehicle does not, so it is enough that it follows the velocity.
    agrees = _follows(expected, steady) or _follows(steady, expected)
    return stated if agrees or np.abs(steady).max() <= MOVING else sinking


def _follows(rate: Floats, lead: Floats) -> bool:
    """Whether one vertical speed is mostly like another, where that other shows motion."""
    moving = np.abs(lead) > MOVING
    return bool(moving.any() and 0.5 < np.median(rate[moving] / lead[moving]) < 2)


def _top_of_descent(time: Floats, height: Floats, airborne: int, fired: int, rest: float) -> int:
    earliest = max(airborne, int(np.searchsorted(time, time[fired] - touchdown.LOOK_BACK)))
    high = np.flatnonzero(height[earliest:fired] > rest + touchdown.LOOK_UP)
    return earliest + int(high[-1] if len(high) else height[earliest : fired + 1].argmax())


def _ground_level(time: Floats, height: Floats) -> float:
    """From the estimates between touchdown and rest: the last, unless that is still on its way back up."""
    rising = max(height[-1] - np.interp(time[-1] - 1.0, time, height), 0.0)  # m/s
    return float(np.clip(height[0], height[-1], height[-1] + touchdown.RECOVERY * rising))


def _lead_down(time: Floats, height: Floats, descent: Floats, level: float, least_speed: float) -> None:
    """Change the heights of a flight up to its touchdown, so that it meets `level` at the speed that it had."""
    joint = max(min(int(np.searchsorted(time, time[-1] - FINAL)), len(time) - 2), 0)
    drops = np.maximum(descent[joint:-1], least_speed) * np.diff(time[joint:])
    final = level + np.append(np.cumsum(drops[::-1])[::-1], 0.0)
    began = max(time[0], time[joint] - BLEND)
    height[:joint] += np.interp(time[:joint], [began, time[joint]], [0.0, final[0] - height[joint]])
    height[joint:] = final
