"""From what the probes saw to the name of a likely fault."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from flyproof.agents.agent import AgentCard
from flyproof.agents.plans import Stop
from flyproof.core.frames import Floats
from flyproof.runners.doctor.motions import ENDED_BY_CHOICE, Direction, Trial
from flyproof.runners.doctor.probe import Answer, Finding
from flyproof.scenarios.flight import Ending

AXES = ("x", "y", "z", "yaw")
WAYS = (("forward", "back"), ("left", "right"), ("up", "down"), ("counter-clockwise", "clockwise"))

# Indoor policies fly at 0.1 to 3 m/s and turn at 0.2 to 3 rad/s. These lie between that and its misreadings.
CENTIMETRES, MILLIMETRES, CRAWL = 10.0, 400.0, 0.04  # m/s
DEGREES, CREEP = 6.0, 0.06  # rad/s


def axes_findings(directions: Sequence[Direction | None]) -> Iterator[Finding]:
    """`directions` are the ways that it went when it should have gone forward, left, up and counter-clockwise."""
    taken = [direction.axis for direction in directions[:3] if direction is not None]
    if sorted(taken) == [0, 1, 2] != taken:
        went = ", ".join(
            f"{WAYS[asked][0]} goes {WAYS[way.axis][way.sign < 0]}" for asked, way in enumerate(directions[:3]) if way
        )
        yield Finding("FAIL", "axes", f"swapped axes: {went}. Flyproof's are x forward, y left, z up (action.axes)")
        return
    signs = [way.sign if way is not None and way.axis == axis else 0 for axis, way in enumerate(directions)]
    if np.count_nonzero(signs) < 2:  # a policy that does not know the task goes along one axis by chance
        signs = [0] * 4
    flipped = [axis for axis, sign in enumerate(signs) if sign < 0]
    if flipped[:2] == [1, 2]:
        detail = "NED: left goes right and up goes down. Flyproof has y left and z up (axes: frd, for the state too)"
        yield Finding("FAIL", "axes", detail)
        flipped = []  # in NED a positive yaw is clockwise as well
    for axis in flipped:
        setting = "action.yaw" if axis == 3 else "action.axes"
        detail = f"flipped {AXES[axis]}: it goes {WAYS[axis][1]} when it should go {WAYS[axis][0]}"
        yield Finding("FAIL", "axes", f"{detail} ({setting}; check the state's too)")
    if right := [AXES[axis] for axis, sign in enumerate(signs) if sign > 0]:
        yield Finding("ok", "axes", f"the sign is right for {', '.join(right)}")
    if unclear := [AXES[axis] for axis, sign in enumerate(signs) if sign == 0]:
        yield Finding(
            "warn",
            "axes",
            f"unchecked for {', '.join(unclear)}: it did not clearly go either way. "
            "Choose a --scenario that it knows and that moves it those ways",
        )


def unit_findings(speed: float, yaw_rate: float, card: AgentCard, heeds: tuple[bool, bool]) -> Iterator[Finding]:
    """`heeds` says whether it clearly meant to move, and to turn: only then is a tiny number a fault."""
    faults = []
    if speed > max(CENTIMETRES, card.max_speed):
        unit, key = ("millimetres", "mm") if speed > MILLIMETRES else ("centimetres", "cm")
        faults.append(f"{unit} read as metres: it asks for {speed:.0f} m/s (action.length: {key})")
    elif heeds[0] and speed < CRAWL:
        faults.append(f"lengths too small: it asks for {speed:.2g} m/s (action.length, scale or period)")
    if yaw_rate > max(DEGREES, card.max_yaw_rate):
        faults.append(f"degrees read as radians: it asks for {yaw_rate:.0f} rad/s (action.angle: deg)")
    elif heeds[1] and yaw_rate < CREEP:
        faults.append(f"angles too small: it asks for {yaw_rate:.2g} rad/s (action.angle, scale or period)")
    yield from (Finding("FAIL", "units", fault) for fault in faults)
    if not faults:
        yield Finding("ok", "units", f"it asks for about {speed:.2f} m/s and {yaw_rate:.2f} rad/s")


def stop_finding(where: str) -> Finding:
    return Finding(
        "FAIL",
        "stop",
        f"it stops at its first call: in {where}, so it would fly nothing. Check what makes it stop (action.stop_key, "
        "stop_above or the stop column), or give a --scenario that it knows",
    )


def absolute_finding(evidence: str) -> Finding:
    return Finding("FAIL", "frame", f"absolute positions read as deltas: {evidence} (action.kind: pose)")


def follows_position(gains: Floats | None) -> Finding | None:
    """See `inputs.position_gains`."""
    if gains is not None and gains.min() > 0.4 and gains.max() < 1.3 and np.ptp(gains) < 0.25:
        return absolute_finding(f"its numbers grow by {gains.mean():.2f} for each metre of its own position")
    return None


def gives_the_goal(trials: Sequence[Trial]) -> bool:
    """Whether its first answers are the very distances in the words, which no rate would be in all three."""
    return all(
        math.isclose(abs(trial.answers[0].numbers[-1, axis]), trial.motion.amount, rel_tol=0.1)
        for axis, trial in enumerate(trials[:3])
    )


def frame_finding(trials: Sequence[Trial], gains: Floats | None) -> Finding | None:
    """Absolute positions taken for deltas, or the reverse, as the forward probe shows them."""
    forward = trials[0]
    if finding := follows_position(gains):
        return finding
    if forward.direction != Direction(0, 1):
        return None
    plans = [answer for answer in forward.answers if not isinstance(answer.plan, Stop)]
    firsts = np.array([answer.numbers[0, 0] for answer in plans])
    ran_away = forward.flight.ending == Ending.INVALID_PLAN or forward.moved[0] > 1.5 * forward.motion.amount
    if ran_away and gives_the_goal(trials) and gains is not None and np.abs(gains).max() < 0.1:
        return absolute_finding("it gives the goal's coordinates wherever it is")
    if ran_away and len(firsts) >= 3 and (np.diff(firsts[:5]) > 0).all() and firsts.max() > 2.9 * firsts[0] > 0:
        growth = np.diff(firsts[:5])
        if growth.min() > 0.8 * growth.max() and firsts.max() > 0.2 * forward.motion.amount:
            return absolute_finding("each answer is the one before plus a step, until the vehicle runs away")
    stuck = 0 < forward.moved[0] < 0.4 * forward.motion.amount and forward.flight.ending != Ending.STOPPED
    if stuck and gains is not None and gains.max() < -0.7 and gains.min() > -1.6:
        detail = "it makes one step and stays there, wherever it is put"
        return Finding("FAIL", "frame", f"deltas read as absolute positions: {detail} (action.kind: step)")
    return None


def rate_finding(answers: Sequence[Answer], card: AgentCard) -> Finding | None:
    """Plans that run out before the next is asked for, so that the vehicle flies in jerks."""
    lengths = [answer.path.end for answer in answers if not isinstance(answer.plan, Stop)]
    if lengths and (length := float(np.median(lengths))) < 0.8 / max(card.rate, 1e-9) and card.rate < 10:
        return Finding(
            "warn" if card.executor == "blocking" else "FAIL",
            "rate",
            f"wrong rate: a plan lasts {length:g} s and one is asked for every {1 / card.rate:g} s, "
            "so the vehicle stands still in between (rate, action.period or chunk)",
        )
    return None


def distance_finding(trials: Sequence[Trial]) -> Finding | None:
    """A policy that counts out its motion flies every distance wrong by one factor when its period is wrong."""
    shares = {
        axis: float(trial.moved[axis]) / trial.motion.amount
        for axis, trial in enumerate(trials)
        if trial.direction == Direction(axis, 1) and trial.flight.ending in ENDED_BY_CHOICE
    }
    if len(shares) < 3 or 2 not in shares:  # only "up" asks for another distance, which shows that it heeds them
        return None
    least, most = min(shares.values()), max(shares.values())
    flown = f"it flies {least:.2f} to {most:.2f} times as far as it is told to"
    if (most < 0.65 or least > 1.4) and most < 1.35 * least:
        return Finding("FAIL", "rate", f"wrong rate or scale: {flown} (action.period, kind or scale)")
    return Finding("ok", "rate", flown) if least > 0.75 and most < 1.25 else None
