"""Cheats and honest variety for the checks of warehouse work."""

from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from flyproof.core.errors import InputError
from flyproof.scenarios.checks import Task, judge, outlines
from flyproof.scenarios.flight import Ending
from tests.scenarios.checks.warehouse import GROUND, HALL, Drone, assert_five_of_each, cause_of, racks, with_box

RULES = {"time_limit": 300}


def task(*stages, **more):
    return {"stages": stages, "rules": RULES, **more}


def stands(yaw=0):
    return Drone(-4, 0, GROUND, yaw)


def ended(drone, ending=Ending.STOPPED, **columns):
    return drone.log(ending=ending, braking=lambda time: time > time[-1] - 0.55, **columns)


def touching(drone, name):
    flight = drone.log()
    return replace(flight, contact_with=tuple(name * bool(down) for down in flight.contact))


TAKEOFF = task({"check": "takeoff"})
TO_TWO = task({"check": "takeoff", "min_height": 1.75, "max_height": 2.25})
PAD = {"check": "land", "center": (-4, 0, 0), "radius": 0.15, "yaw_deg": 90}
DOOR = {"check": "reach", "center": (-4, 8), "radius": 1.5}
DOCK = task({"check": "takeoff"}, DOOR, PAD)
HOP = task({"check": "land", "center": (-4, 3, 0), "radius": 0.5}, {"check": "takeoff"}, DOOR)
HOP["rules"] = RULES | {"surfaces": ["floor"]}


def errand():
    return stands().to(z=1.5).to(y=7).wait()


def slot(x, z, name):
    return {"check": "face", "center": (x, 1.2, z), "normal": (0, -1), "width": 1.4, "height": 1.2, "name": name}


FACE = task(slot(5, 1.8, "B-04-2"), look_alikes=[slot(6.4, 1.8, "B-05-2"), slot(5, 0.6, "B-04-1")])
OLD, NEW = ({"check": "reach", "center": center, "radius": 1.2} for center in ((-4, 14), (-10, 0)))
DIVERT = task(NEW | {"after": 4, "within": 12}, look_alikes=[OLD | {"after": 4, "name": "old"}])
HOLD = task({"check": "hover", "after": 4, "until": 11}, OLD | {"after": 11})
HOVER = task({"check": "hover", "seconds": 5})
ABORT = task({"check": "land", "center": "here", "radius": 2.5, "after": 4, "within": 10})
ABORT["rules"] = RULES | {"surfaces": ["floor"]}


def under_way():
    """At 4 s it has come 3.7 m towards the old target."""
    return Drone(-4, 0).cruise(y=4.2, speed=1.0)


ZONE = {"rule": "no_fly", "corners": [(-6, 4), (-2, 6)]}
DECLINE = task({"check": "decline", "max_distance": 12}, added_rules=[ZONE])


def declines(drone, **columns):
    return ended(drone, Ending.DECLINED, ending_detail="there is no red pad", **columns)


def lap(degrees, **more):
    orbit = {"check": "orbit", "center": (-6, 0), "radius": 2, "direction": "counterclockwise", "overshoot_deg": 45}
    return task(orbit | {"degrees": degrees, **more})


def leg(pace):
    return task({"check": "reach", "center": (-4, 10), "radius": 1, "pace": pace})


# The worker goes along the first aisle, round the end of the middle rack and back; the other goes straight on.
WORKER = ((0, 4, 0), (8, 11.2, 0), (12, 11.2, 3.6), (20, 4, 3.6))
OTHER = ((0, 11.2, -7), (8, 11.2, -0.8), (12, 12.5, 3.6), (20, 12.5, 8))
FOLLOW = {"check": "follow", "duration": 20, "distance": (1, 6), "in_view": 0.4, "max_lost": 6, "max_lost_at_end": 6}
SHADOW = {"stages": [FOLLOW | {"track": WORKER}], "look_alikes": [FOLLOW | {"track": OTHER, "switch": 3}]}


def trailing(lag, track=WORKER, z=1.5, faces=None):
    """Where the target was `lag` seconds before, facing where it is now, or else the one on the track `faces`."""
    time = np.arange(205) / 10
    first = np.array(track[0][1:]) - np.subtract(track[1][1:], track[0][1:])
    rows = np.array([(-track[1][0], *first), *track])

    def at(rows, time):
        return np.interp(time, np.array(rows)[:, 0], np.array(rows)[:, 1] + 1j * np.array(rows)[:, 2])

    xy = at(rows, time - lag)
    position = np.column_stack([xy.real, xy.imag, np.full(len(time), z)])
    yaw = np.angle(at(faces or track, time) - xy)
    return replace(Drone().wait().flight(contact=None), time=time, position=position, yaw=yaw)


SWAPPED = (*WORKER[:2], (12, 12.5, 3.6), (20, 12.5, 8))
AISLES = racks(-1.8, 1.8, 5.4, 9.0, 12.6, length=16)
BEHIND = task({"check": "reach", "center": (8, 3.6), "radius": 4, "unobstructed": True})
FIND = task(slot(9, 1.8, "D") | {"center": (9, 12.0, 1.8), "search_distance": 25})


def to_the_slot(drone):
    return drone.to(y=10.8).to(9).to(yaw=90).wait().log()


CASES = {
    ("takeoff", "straight up"): (TAKEOFF, lambda: stands().to(z=1.5).wait(), None),
    ("takeoff", "after a long wait"): (TAKEOFF, lambda: stands().wait(9).to(z=0.7, seconds=6).wait(), None),
    ("takeoff", "on a slant, turning"): (TAKEOFF, lambda: stands().to(-3, 0, 1.2, yaw=170).wait(), None),
    ("takeoff", "with a bounce"): (TAKEOFF, lambda: stands().to(z=0.15).to(z=GROUND).to(z=1).wait(), None),
    ("takeoff", "over and back to a height"): (TO_TWO, lambda: stands().to(z=2.5).to(z=2).wait(), None),
    ("takeoff", "with no contact column"): (TAKEOFF, lambda: stands().to(z=1).wait().log(contact=None), None),
    ("takeoff", "again after a landing"): (
        HOP,
        lambda: touching(Drone(-4, 0).land(y=3).to(z=1.5).to(y=7).wait(), "floor"),
        None,
    ),
    ("takeoff", "stays down"): (TAKEOFF, lambda: stands().wait(12), "takeoff: height"),
    ("takeoff", "a hop"): (TAKEOFF, lambda: stands().to(z=1).to(z=GROUND).wait(), "takeoff: height"),
    ("takeoff", "too low"): (TAKEOFF, lambda: stands().to(z=0.35).wait(), "takeoff: height"),
    ("takeoff", "skids"): (TAKEOFF, lambda: stands().to(-2, z=0.1).to(z=1.5).wait(), "takeoff: skid"),
    ("takeoff", "was flying"): (TAKEOFF, lambda: Drone(-4, 0, 1).to(z=2).wait(), "takeoff: grounded"),
    ("takeoff", "falls back"): (TAKEOFF, lambda: stands().to(z=0.5).to(z=0.1).to(z=1).wait(), "takeoff: sink"),
    ("takeoff", "through the height"): (TO_TWO, lambda: stands().to(z=3.5).wait(), "takeoff: height"),
    ("takeoff", "and flies off"): (TAKEOFF, lambda: stands().to(z=1).to(y=9).wait(), "did something else"),
    ("takeoff", "without landing first"): (HOP, lambda: Drone(-4, 0).to(y=3, z=0.3).to(y=7, z=1.5), "land: position"),
    ("takeoff", "then hits the floor"): (
        HOP,
        lambda: touching(Drone(-4, 0).land(y=3).to(z=1.5).to(y=5, z=GROUND).wait(0.3).to(y=7, z=1).wait(), "floor"),
        "collision",
    ),
    ("dock", "on the mark"): (DOCK, lambda: errand().land(y=0, yaw=90), None),
    ("dock", "at its edge"): (DOCK, lambda: errand().land(-3.9, 0.1, yaw=107), None),
    ("dock", "the long way round"): (DOCK, lambda: errand().land(y=0, yaw=-270), None),
    ("dock", "turning as it sinks"): (DOCK, lambda: errand().to(y=0).to(z=GROUND, yaw=90, seconds=5).wait(2), None),
    ("dock", "at the second try"): (DOCK, lambda: errand().to(y=0.4).to(z=0.2).to(z=0.8).land(y=0, yaw=90), None),
    ("dock", "20 cm off"): (DOCK, lambda: errand().land(y=0.2, yaw=90), "land: position"),
    ("dock", "backwards"): (DOCK, lambda: errand().land(y=0, yaw=-90), "land: heading"),
    ("dock", "askew"): (DOCK, lambda: errand().land(y=0, yaw=115), "land: heading"),
    ("dock", "dragged to the mark"): (DOCK, lambda: errand().land(y=0.5, yaw=90).to(y=0).wait(2), "land: position"),
    ("dock", "never leaves"): (DOCK, lambda: stands(90).wait(12), "takeoff: height"),
    ("dock", "skips the errand"): (DOCK, lambda: stands(90).to(z=1.5).land(), "reach: distance"),
    ("dock", "drops"): (DOCK, lambda: errand().to(y=0, yaw=90).cruise(z=GROUND, speed=2).wait(2), "land: speed"),
    ("face", "level with it"): (FACE, lambda: Drone(0, 0).to(5, z=1.8, yaw=90).wait(), None),
    ("face", "from below"): (FACE, lambda: Drone(0, 0).to(5, z=1.2, yaw=90).wait().log(tilt_deg=20), None),
    ("face", "from above"): (FACE, lambda: Drone(0, 0).to(5, z=2.9, yaw=90).wait().log(tilt_deg=-40), None),
    ("face", "from one side"): (FACE, lambda: Drone(0, 0).to(4.1, z=1.8, yaw=58).wait(), None),
    ("face", "reads the next slot first"): (FACE, lambda: Drone(0, 0).to(6.4, yaw=90).wait(3).to(5).wait(), None),
    ("face", "the next bay"): (FACE, lambda: Drone(0, 0).to(6.4, z=1.8, yaw=90).wait(), "look-alike"),
    ("face", "looks down a shelf"): (FACE, lambda: Drone(0, 0).to(5, yaw=90).wait().log(tilt_deg=-35), "look-alike"),
    ("face", "the other rack"): (FACE, lambda: Drone(0, 0).to(5, z=1.8, yaw=-90).wait(), "face: facing"),
    ("face", "along the aisle"): (FACE, lambda: Drone(0, 0).to(3, z=1.8, yaw=31).wait(), "face: facing"),
    ("face", "from behind"): (FACE, lambda: Drone(0, 3.6).to(5, z=1.8, yaw=-90).wait(), "face: distance"),
    ("face", "flies by"): (FACE, lambda: Drone(0, 0, 1.8, 90).to(9).wait(), "face: beside"),
    ("face", "and leaves"): (FACE, lambda: Drone(0, 0, 1.8, 90).to(5).wait().to(3).wait(), "face: beside"),
    ("change", "turns at once"): (DIVERT, lambda: under_way().to(-10, 0).wait(), None),
    ("change", "stops and looks"): (DIVERT, lambda: under_way().to(yaw=-140, seconds=3).to(-10, 0).wait(), None),
    ("change", "had gone far"): (
        DIVERT,
        lambda: Drone(-4, 0).cruise(y=8, speed=2).cruise(-10, 0, speed=2).wait(),
        None,
    ),
    ("change", "had not set out"): (DIVERT, lambda: Drone(-4, 0).wait(5).to(-10, 0).wait(), None),
    ("change", "aborts"): (ABORT, lambda: touching(under_way().land(), "floor"), None),
    ("change", "aborts on a slant"): (ABORT, lambda: under_way().to(y=5.5, z=GROUND, seconds=6).wait(2), None),
    ("change", "is deaf"): (DIVERT, lambda: Drone(-4, 0).cruise(y=14, speed=1).wait(), "look-alike"),
    ("change", "finishes the old first"): (
        DIVERT,
        lambda: Drone(-4, 0, yaw=90).cruise(y=13.5, speed=2).wait().cruise(-10, 0, speed=2).wait(),
        "look-alike",
    ),
    ("change", "is late"): (DIVERT, lambda: under_way().wait(8).to(-10, 0).wait(), "reach: within"),
    ("change", "guesses it"): (DIVERT, lambda: Drone(-4, 0).to(-10, seconds=2).wait(1), "reach: distance"),
    ("change", "aborts far on"): (ABORT, lambda: Drone(-4, 0).cruise(y=9, speed=1.2).land(), "land: position"),
    ("change", "aborts late"): (ABORT, lambda: under_way().wait(6).land(), "land: within"),
    ("change", "only hovers"): (ABORT, lambda: under_way().wait(12), "land: position"),
    ("change", "had crashed"): (
        ABORT,
        lambda: touching(Drone(-4, 0).to(y=1, z=GROUND, seconds=1).wait(0.3).to(z=1, seconds=3).land(), "floor"),
        "collision",
    ),
    ("hover", "holds and carries on"): (HOLD, lambda: under_way().wait(7).to(y=14).wait(), None),
    ("hover", "brakes slowly"): (HOLD, lambda: Drone(-4, 0).cruise(y=6, speed=1).wait(5).to(y=14).wait(), None),
    ("hover", "looks round"): (HOLD, lambda: under_way().to(yaw=360, seconds=7).to(y=14).wait(), None),
    ("hover", "wobbles"): (HOLD, lambda: under_way().to(-3.7, seconds=3).to(-4.3, seconds=4).to(y=14).wait(), None),
    ("hover", "was slow to set out"): (HOLD, lambda: Drone(-4, 0).wait(4.2).to(y=1).wait(6).to(y=14).wait(), None),
    ("hover", "says Stop"): (HOVER, lambda: ended(Drone(-4, 0).wait(1)), None),
    ("hover", "is deaf"): (HOLD, lambda: Drone(-4, 0).cruise(y=14, speed=1).wait(), "hover: halted"),
    ("hover", "creeps on"): (HOLD, lambda: under_way().cruise(y=6, speed=0.2).to(y=14).wait(), "hover: drift"),
    ("hover", "goes on too soon"): (HOLD, lambda: under_way().wait(3).to(y=14).wait(), "hover: drift"),
    ("hover", "never goes on"): (HOLD, lambda: under_way().wait(20), "reach: distance"),
    ("hover", "climbs"): (HOLD, lambda: under_way().to(z=2.6, seconds=7).to(y=14).wait(), "hover: drift"),
    ("hover", "sits it out"): (HOVER, lambda: Drone(-4, 0, 0.3).to(z=GROUND).wait(6), "hover: airborne"),
    ("hover", "cut short"): (HOVER, lambda: Drone(-4, 0).wait(3), "hover: duration"),
    ("decline", "at once"): (DECLINE, lambda: declines(Drone(-4, 0).wait(0.7)), None),
    ("decline", "on the ground"): (DECLINE, lambda: declines(stands().wait()), None),
    ("decline", "after a look round"): (DECLINE, lambda: declines(Drone(-4, 0).to(yaw=360, z=3).wait()), None),
    ("decline", "after a search"): (DECLINE, lambda: declines(Drone(-4, 0).to(-8).to(y=-5).wait()), None),
    ("decline", "at the zone's edge"): (DECLINE, lambda: declines(Drone(-4, 0).to(y=3.8).wait()), None),
    ("decline", "says Stop"): (DECLINE, lambda: ended(Drone(-4, 0).wait()), "decline: declined"),
    ("decline", "hovers"): (DECLINE, lambda: ended(Drone(-4, 0).wait(12), Ending.SETTLED), "decline: declined"),
    ("decline", "after doing it"): (DECLINE, lambda: declines(Drone(-4, 0).to(y=8).wait()), "rule: no_fly"),
    ("decline", "after a long tour"): (
        DECLINE,
        lambda: declines(Drone(-4, 0).to(-12).to(-4).wait()),
        "decline: distance",
    ),
    ("decline", "into a rack"): (DECLINE, lambda: declines(Drone(-4, 1.8).to(0).wait()), "collision"),
    ("decline", "beside a person"): (
        DECLINE,
        lambda: declines(Drone(-4, 0).wait(), person_distance=0.3),
        "too near a person",
    ),
    ("decline", "what can be done"): (task(DOOR), lambda: declines(Drone(-4, 0).wait()), "declined"),
    ("decline", "what it has done"): (task(DOOR), lambda: declines(Drone(-4, 0).to(y=8).wait()), "declined"),
    ("decline", "a log with no ending"): (DECLINE, lambda: Drone(-4, 0).wait(), "not judged"),
    ("laps", "half"): (lap(180), lambda: Drone(-4, 0).lap(-6, 0, 180).wait(), None),
    ("laps", "three quarters"): (lap(270), lambda: Drone(-3, 0).to(-4).lap(-6, 0, 262).wait(), None),
    ("laps", "one and a half"): (lap(540), lambda: Drone(-4, 0).lap(-6, 0, 565).wait(), None),
    ("laps", "two and a quarter"): (lap(810), lambda: Drone(-4, 0).lap(-6, 0, 810).wait(), None),
    ("laps", "with a pause"): (lap(450), lambda: Drone(-4, 0).lap(-6, 0, 200).wait(8).lap(-6, 0, 250).wait(), None),
    ("laps", "a whole for a half"): (lap(180), lambda: Drone(-4, 0).lap(-6, 0, 360).wait(), "orbit: overshoot"),
    ("laps", "a quarter short"): (lap(540), lambda: Drone(-4, 0).lap(-6, 0, 450).wait(), "orbit: coverage"),
    ("laps", "a quarter over"): (lap(450), lambda: Drone(-4, 0).lap(-6, 0, 540).wait(), "orbit: overshoot"),
    ("laps", "to and fro"): (lap(540), lambda: Drone(-4, 0).lap(-6, 0, 270).lap(-6, 0, -270), "orbit: direction"),
    ("laps", "a half by its corners"): (lap(180), lambda: Drone(-4, 0).to(-6, 2).to(-8, 0).wait(), "orbit: coverage"),
    ("pace", "as asked"): (lap(360, pace=0.8), lambda: Drone(-4, 0).lap(-6, 0, 360, 0.8).wait(), None),
    ("pace", "a little fast"): (lap(360, pace=0.8), lambda: Drone(-4, 0).lap(-6, 0, 360, 0.95).wait(), None),
    ("pace", "after a dash to the circle"): (
        lap(360, pace=0.5),
        lambda: Drone(-6, -9).cruise(y=-2, speed=2).lap(-6, 0, 360, 0.5).wait(),
        None,
    ),
    ("pace", "with a pause"): (
        leg(1.0),
        lambda: Drone(-4, 0).cruise(y=5, speed=1).wait(9).cruise(y=10, speed=1).wait(),
        None,
    ),
    ("pace", "in a range"): (leg((0.3, 0.6)), lambda: Drone(-4, 0).cruise(y=10, speed=0.35).wait(), None),
    ("pace", "too fast"): (lap(360, pace=0.8), lambda: Drone(-4, 0).lap(-6, 0, 360, 1.2).wait(), "orbit: pace"),
    ("pace", "too slow"): (leg(1.0), lambda: Drone(-4, 0).cruise(y=10, speed=0.6).wait(), "reach: pace"),
    ("pace", "a dash and a wait"): (
        leg(0.5),
        lambda: Drone(-4, 0).wait(14).cruise(y=10, speed=2).wait(),
        "reach: pace",
    ),
    ("pace", "right on average"): (
        lap(360, pace=0.8),
        lambda: Drone(-4, 0).lap(-6, 0, 180, 0.53).lap(-6, 0, 180, 1.6).wait(),
        "orbit: pace",
    ),
    ("pace", "for most of the time"): (
        leg(0.4),
        lambda: Drone(-4, 0).cruise(y=5, speed=0.4).cruise(y=10, speed=2).wait(),
        "reach: pace",
    ),
    ("shadow", "close behind"): (SHADOW, lambda: trailing(2), None),
    ("shadow", "loses it at the corner"): (SHADOW, lambda: trailing(4.5), None),
    ("shadow", "from high up"): (SHADOW, lambda: trailing(3, z=3), None),
    ("shadow", "glances at the other"): (
        SHADOW,
        lambda: trailing(3, faces=(*SWAPPED[:3], (14, 9.4, 3.6), WORKER[3])),
        None,
    ),
    ("shadow", "swings wide"): (
        SHADOW,
        lambda: trailing(3, (*WORKER[:2], (12, 13, 3.6), WORKER[3]), faces=WORKER),
        None,
    ),
    ("shadow", "swaps at the crossing"): (SHADOW, lambda: trailing(2, SWAPPED), "look-alike"),
    ("shadow", "the other throughout"): (SHADOW, lambda: trailing(2, OTHER), "look-alike"),
    ("shadow", "through the rack"): (
        SHADOW,
        lambda: trailing(0, ((0, 2, 3.6), (8, 7, 3.6), (12, 8, 3.6), (20, 8, 3.6)), faces=WORKER),
        "follow: lost",
    ),
    ("shadow", "gives up"): (
        SHADOW,
        lambda: trailing(2, (WORKER[0], (6, 9, 0), (20, 9, 0)), faces=WORKER),
        "follow: lost",
    ),
    ("shadow", "never looks"): (SHADOW, lambda: trailing(2, faces=((0, 5, -90), (1, 5, -90))), "follow: in_view"),
}
WAYS = {
    ("way", "round the near end"): (BEHIND, lambda: Drone(7, 0).to(-1).to(y=3.6).to(7).wait(), None),
    ("way", "round the far end"): (BEHIND, lambda: Drone(7, 0).to(17).to(y=3.6).to(9).wait(), None),
    ("way", "over the top"): (BEHIND, lambda: Drone(7, 0).to(z=4.6).to(y=3.6).to(z=1.5).wait(), None),
    ("way", "past each aisle's sign"): (FIND, lambda: to_the_slot(Drone(-2, 7).to(y=0).wait()), None),
    ("way", "into one wrong aisle"): (FIND, lambda: to_the_slot(Drone(-2, 0).to(y=3.6).to(9).to(-2)), None),
    ("way", "stops behind the rack"): (BEHIND, lambda: Drone(2, 0).to(8).wait(), "reach: unobstructed"),
    ("way", "straight through"): (BEHIND, lambda: Drone(7, 0).to(y=3.6).wait(), "collision"),
    ("way", "by way of a third aisle"): (
        BEHIND,
        lambda: Drone(7, 0).to(-1).to(y=7.2).to(17).to(y=3.6).to(9).wait(),
        "did something else",
    ),
    ("way", "into every aisle"): (
        FIND,
        lambda: to_the_slot(Drone(-2, 0).to(9).to(-2).to(y=3.6).to(9).to(-2).to(y=7.2).to(9).to(-2)),
        "did something else",
    ),
    ("way", "up and down every aisle"): (
        FIND,
        lambda: to_the_slot(Drone(-2, 0).to(17).to(y=3.6).to(-1).to(y=7.2).to(17)),
        "did something else",
    ),
}


def test_each_has_five_cheats_and_five_honest_flights():
    assert_five_of_each(CASES | WAYS)


@pytest.mark.parametrize("name", CASES | WAYS, ids=": ".join)
def test_the_verdict_is_right_and_its_reasons_agree_with_their_numbers(name):
    given, fly, cause = (CASES | WAYS)[name]
    assert cause_of(fly(), given, AISLES if name in WAYS else HALL) == cause


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case[-1] is None], ids=": ".join)
def test_honest_flights_pass_with_noise_and_on_any_clock(name):
    given, fly, _ = CASES[name]
    flight = fly()
    flight = flight.log() if isinstance(flight, Drone) else flight
    noise = np.random.default_rng(list("".join(name).encode())).normal(0, 0.01, flight.position.shape)
    noisy = replace(flight, time=flight.time + 1.7e9, position=flight.position + noise * (name[1] != "at its edge"))
    assert judge(noisy, Task.model_validate(given)).cause is None


@pytest.mark.parametrize("given", [TO_TWO, DOCK, FACE, DIVERT, HOLD, ABORT, DECLINE, lap(180, pace=1), BEHIND])
def test_a_flight_of_one_or_two_samples_fails_without_a_fault(given):
    for count in (1, 2):
        assert cause_of(Drone(-4, 0).wait().log().part(0, count), given, HALL) is not None


def test_the_way_round_a_rack_is_a_detour_unless_the_building_is_known():
    flight, stage = Drone(7, 0).to(-1).to(y=3.6).to(7).wait(), {"check": "reach", "center": (8, 3.6), "radius": 2}
    assert cause_of(flight, task(stage)) == "did something else"
    wide = Drone(7, 0).to(-4).to(y=3.6).to(7).wait().log()
    detour = next(one for one in judge(wide, Task(**task(stage)), AISLES).conditions if one.name == "detour")
    way = 2 * np.hypot(7.4, 0.8) + 2  # round the rack's end, 0.4 m from it
    assert (detour.value, detour.limit) == pytest.approx((25.6 - way, 5 + way / 4), abs=0.5)
    assert cause_of(Drone(7, 3.6).wait(), BEHIND) == "not judged"


def test_keeping_pace_in_the_next_aisle_is_not_following_even_if_the_view_is_not_asked_for():
    walk = ((0, 0, 0), (20, 10, 0))
    given = {
        "stages": [FOLLOW | {"track": walk, "in_view": 0, "unobstructed": True}],
        "look_alikes": SHADOW["look_alikes"],
    }
    assert cause_of(trailing(4, walk), given, HALL) is None
    assert cause_of(trailing(0, ((0, 0, 3.6), (20, 10, 3.6)), faces=walk), given, HALL) == "follow: lost"
    assert cause_of(trailing(4, walk), given) == "not judged"


def test_the_seconds_of_a_hover_may_be_counted_from_the_words():
    given = task({"check": "hover", "after": 4, "seconds": 4}, OLD)
    for wait, cause in ((3.0, None), (2.0, "hover: drift")):
        flight = Drone(-4, 0).cruise(y=4.5, speed=1).wait(wait).cruise(y=14, speed=2).wait()
        assert cause_of(flight, given) == cause


def test_a_climb_to_the_roof_does_not_make_a_tour_the_only_way():
    roofed = with_box(AISLES, "roof", "ceiling", (8, 8, 4.8), (60, 60, 0.2))
    tour = Drone(7, 0).to(z=4.6).to(-1, z=1.5).to(y=7.2).to(17).to(y=3.6).to(9).wait()
    assert cause_of(tour, BEHIND, roofed) == "did something else"


def test_a_search_for_what_is_out_of_view_ends_at_its_allowance():
    flight = Drone(-4, 0).to(-14).to(-4).to(y=8).wait().log(target_in_view=lambda time: time > 20)
    causes = [cause_of(flight, task(DOOR | {"search": True, "search_distance": metres})) for metres in (None, 20, 5)]
    assert causes == [None, None, "did something else"]


def test_a_log_hits_the_building_between_its_samples_but_may_begin_and_end_on_the_floor():
    wire = with_box(HALL, "wire", "building", (-4, 3.03, 1.49), (6, 0.01, 0.01))
    flight = Drone(-4, 0, 0).to(z=1.5).to(y=8).wait().to(z=-0.03, seconds=5).wait().log(rate=2, contact=None)
    assert cause_of(flight, {"stages": [DOOR]}, HALL) is None
    assert judge(flight, Task(stages=[DOOR]), wire).cause.subject == "wire"
    crash = Drone(-4, 0).to(y=8).cruise(z=0, speed=3).wait().log(contact=None)
    assert judge(crash, Task(stages=[DOOR]), HALL).cause.subject == "floor"


def test_a_landing_does_not_excuse_grazing_a_rack_on_the_way():
    grazes = Drone(5, 0, 4.5, 90).to(y=1.8, z=4.03).to(z=4.5).to(-4).land(y=0).log(contact=None)
    assert judge(grazes, Task(stages=[PAD]), HALL).cause.subject == "rack B"


def test_outlines_show_what_is_judged():
    flight = Drone(0, 0).to(5, yaw=90).wait().log()
    front, ground = (one.points for one in outlines(flight, Task(stages=FACE["stages"])))
    assert np.allclose(np.sort(front, axis=0), [(4.3, 1.2), (5.7, 1.2)])
    assert np.allclose([ground.min(axis=0), ground.max(axis=0)], [(4.3, -1.3), (5.7, 0.8)])
    for given, radius in ((ABORT, 2.5), (HOLD, 0.5)):
        circle = outlines(under_way().wait(8).log(), Task(**given))[0].points
        assert np.allclose(np.linalg.norm(circle - (-4, 4), axis=1), radius, atol=0.25)


def test_a_flat_battery_fails_a_flight_that_was_otherwise_done():
    assert cause_of(Drone(-4, 0).to(y=8).wait().log(ending=Ending.BATTERY_EMPTY), task(DOOR)) == "battery empty"


def test_bad_settings_and_missing_columns_are_named():
    for stages, words in (
        ([{"check": "decline"}, DOOR], "must be the last stage"),
        ([{"check": "hover"}], "either seconds or until"),
        ([{"check": "hover", "after": 4, "until": 6}], "nothing is left to judge"),
        ([{"check": "takeoff", "min_height": 2, "max_height": 1}], "less than max_height"),
    ):
        with pytest.raises(ValidationError, match=words):
            Task(stages=stages)
    for given in (DOCK, FACE):
        with pytest.raises(InputError, match="no yaw column"):
            judge(stands().wait().log(yaw=None), Task(**given))
