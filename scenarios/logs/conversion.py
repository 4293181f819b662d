"""From a track as it was logged to a flight in the task's frame, with the other readings that the file allows."""

from dataclasses import replace

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.checks.rules import GAP_SECONDS, GAP_STEPS
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import sense
from flyproof.scenarios.logs.attitude import UPRIGHT, Attitude
from flyproof.scenarios.logs.battery import energy_used
from flyproof.scenarios.logs.frames import FRAMES, Frame
from flyproof.scenarios.logs.ground import with_ground
from flyproof.scenarios.logs.log import Doubt, Log, LogOptions, Track
from flyproof.scenarios.logs.trajectory import check_clock

STRAY_SHARE = 0.01  # of the rows may be a moment out of order, as those from a radio link are
HEADING_GAP = 2.0  # s over which a missing heading is filled in


def to_log(source: str, logged: Track, options: LogOptions) -> Log:
    """Any fault is an `InputError` that names `source`."""
    frame = options.frame if options.frame is not None and logged.frame_assumed else logged.frame
    if options.frame is not None and options.frame != frame and not (frame.compass and options.frame.compass):
        raise InputError(f"{source}: the log states its own frame ({frame.words}), so leave out --frame")
    track, notes = _with_positions(source, logged, frame, options.height_only)
    if track.length_assumed and (unlikely := sense.too_large_for_metres(track.time, track.position @ frame.matrix.T)):
        raise InputError(f"{source}: positions have no unit, and in metres {unlikely}; give --units mm, cm, ft or m")
    log = _in_frame(track, frame, options)
    doubts = list(log.doubts)
    if track.frame_assumed and options.frame is None:
        doubts += _other_frames(track, log.flight, options)
        log = replace(log, frame=log.frame.replace(frame.words, f"{frame.words} (assumed)"))
    if track.length_assumed and np.ptp(track.position, axis=0).max() > 20:
        question = "positions have no unit, and could be in {0}; give --units {0} or --units m"
        for unit, metres in (("cm", 0.01), ("mm", 0.001)):
            smaller = replace(log.flight, position=log.flight.position * metres)
            doubts.append(Doubt(smaller, question.format(unit), remote=True))
    return replace(log, notes=(*notes, *log.notes), doubts=tuple(doubts))


def _with_positions(source: str, track: Track, frame: Frame, height_only: bool) -> tuple[Track, list[str]]:
    """The samples that have a time and a position. A long run of others is a gap, at the end of a log as well."""
    upright = frame.matrix[2] != 0
    has_height = np.isfinite(track.time) & np.isfinite(track.position[:, upright]).all(axis=1)
    if height_only:
        track = replace(track, position=np.where(upright, track.position, 0.0))
    rows = np.flatnonzero(has_height & np.isfinite(track.position).all(axis=1))
    if not len(rows):
        advice = "no valid horizontal position; --height-only judges it as if x and y were 0"
        raise InputError(f"{source}: {advice if has_height.any() else 'no sample has both a time and a position'}")
    notes = list(track.notes)
    if (missing := len(track.time) - len(rows)) and not track.sparse:
        notes.append(f"left out {missing:,} of {len(track.time):,} rows, which had no position")
    steps = np.diff(track.time[rows])
    if (steps <= 0).all() and (steps < 0).sum() > 1:  # sorted with the newest first
        rows, steps = rows[::-1], -steps
    if 0 < (steps <= 0).sum() <= len(steps) * STRAY_SHARE and steps.min() > -1.0:
        notes.append(f"{(steps <= 0).sum():,} of its rows were out of order or repeated a time, and were put right")
        rows = rows[np.unique(track.time[rows], return_index=True)[1]]
    end, kept = np.nanmax(track.time), track.rows(rows)

    def fault(row: int, message: str) -> InputError:
        if track.fault is not None:
            return track.fault(rows[row], message)
        return InputError(f"{source}, at {kept.time[row] - kept.time[0]:.3f} s: {message}")

    check_clock(kept.time, kept.position, fault, single="ending" in track.columns)
    if kept.quaternion is not None:
        lengths = np.linalg.norm(kept.quaternion, axis=1)
        for row in np.flatnonzero((np.abs(lengths - 1) > 0.05) & (lengths > 0))[:1]:
            raise fault(row, f"the quaternion's length is {lengths[row]:.3g}, but should be 1")
        known = lengths[:, None] > 0  # zeros are how logs say "position only"
        kept.quaternion = np.where(known, kept.quaternion, np.nan) if known.any() else None
    is_down = track.landed is not None and track.landed.latest(kept.time[-1:])[0] > 0
    if steps.any() and not is_down and end - kept.time[-1] > np.clip(GAP_STEPS * np.median(steps), *GAP_SECONDS):
        kept = kept.rows(np.append(np.arange(len(rows)), -1))
        kept.time[-1] = end
    return kept, notes


def _in_frame(track: Track, frame: Frame, options: LogOptions) -> Log:
    time = track.time if track.own_clock else np.round(track.time - track.time[0], 6)
    flight = Flight(time=time, position=track.position @ frame.matrix.T + 0.0, **track.columns)
    notes: list[str] = []
    if track.landed is not None and flight.contact is None:
        flight, notes = with_ground(flight, track)
    if flight.energy is None and (energy := energy_used(track.time, track.batteries)) is not None:
        flight = replace(flight, energy=energy)
    log = Log(flight, track.format, frame.words, track.units, tuple(notes), origin=track.origin, compass=frame.compass)
    if track.yaw is not None and np.isfinite(track.yaw).any():
        return _with_yaw(log, track, frame)
    if track.quaternion is not None:
        return _with_attitude(log, Attitude.of(track.quaternion, frame), options.nose or track.nose, frame)
    return replace(log, no_heading=track.no_heading)


def _with_yaw(log: Log, track: Track, frame: Frame) -> Log:
    assert track.yaw is not None
    yaw = _filled(track.time, track.yaw if frame.axes == "x,y,z" else frame.turned(track.yaw))
    if yaw is None:
        return replace(log, no_heading=f"its heading is missing for more than {HEADING_GAP:g} s")
    flight = replace(log.flight, yaw=yaw)
    others = {}
    if track.yaw_assumed:
        others["yaw has no unit, and could be in radians or degrees; give --units rad or --units deg"] = np.radians(
            track.yaw
        )
    if track.which_way:
        others[track.which_way] = np.pi / 2 - track.yaw
    doubts = (Doubt(replace(flight, yaw=_filled(track.time, frame.turned(one))), why) for why, one in others.items())
    return replace(log, flight=flight, doubts=tuple(doubts))


def _with_attitude(log: Log, attitude: Attitude, nose: str | None, frame: Frame) -> Log:
    if attitude.steadiness < UPRIGHT:
        return replace(log, no_heading="by its quaternions it does not stay upright; check their order, and --frame")
    level = attitude.level_axes()
    if nose is not None and nose.lstrip("+") not in level:
        return replace(log, no_heading=f"the body's {nose} axis points up or down; give --nose {' or '.join(level)}")
    # The frame's custom holds if the body's up axis is the frame's own. Otherwise this is a sensor, mounted anyhow.
    usual = frame.nose in level and frame.matrix[2, np.abs(attitude.up).argmax()] != 0
    noses = [nose] if nose else [frame.nose] if usual else sorted(level, key=lambda name: name != "z")
    flights = []
    for name in noses:
        angles = {key: _filled(log.flight.time, values) for key, values in attitude.angles(name).items()}
        if angles["yaw"] is None:
            return replace(log, no_heading=f"its attitude is missing for more than {HEADING_GAP:g} s")
        flights.append(replace(log.flight, yaw=angles["yaw"], pitch=angles["pitch"], roll=angles["roll"]))
    upright = "xyz"[np.abs(attitude.up).argmax()]
    question = (
        f"the body's {upright} axis points up or down, so nothing says which is the nose and gives the heading; "
        f"give --nose {' or '.join(noses)}"
    )
    words = log.frame if noses == [frame.nose] else f"{log.frame}, with the body's {noses[0]} as its nose"
    return replace(log, flight=flights[0], frame=words, doubts=tuple(Doubt(one, question) for one in flights[1:]))


def _filled(time: Floats, angles: Floats) -> Floats | None:
    """With short runs of NaN bridged; None if there is a long one."""
    known = np.isfinite(angles)
    if known.all():
        return angles
    if np.diff(np.concatenate([time[:1], time[known], time[-1:]])).max() > max(HEADING_GAP, 3 * np.diff(time).max()):
        return None
    return np.interp(time, time[known], np.unwrap(angles[known]))


def _other_frames(track: Track, flight: Flight, options: LogOptions) -> list[Doubt]:
    """The frames in which the flight makes as much sense as in the assumed one, or more."""
    doubts, height = [], flight.position[:, 2]
    assumed = next(name for name, frame in FRAMES.items() if frame == track.frame)
    for name, words in (("z-up", "has z up"), ("ned", "is north-east-down"), ("y-up", "has y up")):
        frame = FRAMES[name]
        other = track.position @ frame.matrix[2]
        if frame == track.frame or options.height_only:
            continue
        lead = 0.0  # by how much better the attitude fits the other frame
        if track.quaternion is not None:
            lead = Attitude.of(track.quaternion, frame).steadiness
            lead -= Attitude.of(track.quaternion, track.frame).steadiness
        if lead > 0.1:
            why, remote = "the body turns about a level axis", False
        elif lead < -0.02 or not sense.is_above_ground(other):
            continue
        elif sense.is_underground(height):
            why, remote = f"it flies {-height.min():.1f} m underground", False
        elif np.ptp(height) > max(1.0, np.ptp(other)):
            why, remote = "it moves up and down more than across", True
        else:
            continue
        question = f"read as {assumed}, {why}, so perhaps the log {words}; give --frame {name} or --frame {assumed}"
        doubts.append(Doubt(_in_frame(track, frame, options).flight, question, remote))
    return doubts
