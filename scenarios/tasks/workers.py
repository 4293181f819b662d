"""Find or follow a worker described by what they wear, among others who wear some of the same."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator, Field

from flyproof.core.frames import Floats, Pose
from flyproof.core.settings import single_value
from flyproof.scenarios.checks.follow import FollowCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.legs.approach import ApproachLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.task import PlacingSpan
from flyproof.scenarios.tasks.generator import StagePair, Step, TaskGenerator, about
from flyproof.scenarios.tasks.objects import among, half_view
from flyproof.scenarios.tasks.placement import PlacedObject, Placement, UnfitError
from flyproof.scenarios.wording import either
from flyproof.scenarios.world import (
    TELLING_SLOTS,
    Circle,
    Corridor,
    Outfit,
    Zone,
    draw_distractors,
    draw_outfit,
    standing_track,
    walk_track,
)

EYE_LEVEL = 1.7  # at which the reference flies
CHEST = 1.1  # at which it looks
STANDOFF = 2.0  # m from a worker at which it ends an approach
FROM_START = 2.5  # m that workers keep from the start, so that a vehicle that is slow to leave is not walked into
ELBOW_ROOM = 1.0  # m between two workers, or a worker and a pillar
WALK_BERTH = 1.8  # m kept free of clutter beside a worker's way
_SWERVES = np.radians([0, 25, -25, 50, -50, 75, -75, 100, -100, 120, -120])  # tried in turn where the way is barred
PILLAR_COLORS = ("white", "yellow", "blue")
Pace = Annotated[float, Field(ge=0.2, le=1.4)]  # the reference could not keep up with more
CLOSE = 4.0  # m from the worker at the start
FAR = 10.0  # m from the worker at any time
HEIGHT_CHANGE = 0.5
EXTENDED = 15.0  # s
_BODY = [(aside, z) for aside in (-0.22, 0.0, 0.22) for z in (0.3, 1.0, 1.4)] + [(0.0, 1.7)]  # m across and up


class WorkerTask(TaskGenerator):
    """Base of the two. The opposite names one of the distractors."""

    distractors: tuple[Literal[1, 2, 3, 4], ...] = Field((2, 3), min_length=1)
    pace: Annotated[tuple[Pace, Pace], AfterValidator(lambda span: tuple(sorted(span))), single_value()] = (
        0.5,
        0.9,
    )  # m/s
    pillars: int = Field(3, ge=0, le=8)  # the most that stand where they can hide a worker

    SLOTS: ClassVar = ("target",)
    ONLY_FIRST: ClassVar = True
    ONLY_LAST: ClassVar = True

    def tracks(self, placement: Placement, count: int) -> list[Floats]:
        """A timetable for each worker, all by one rule."""
        raise NotImplementedError

    def step(self, placement: Placement, worker: PlacedObject, words: str) -> Step:
        raise NotImplementedError

    def populate(self, placement: Placement) -> tuple[Step, Step, list[PlacedObject]]:
        """The stage on two workers that words can each tell from all the rest, and all the workers."""
        first = draw_outfit(placement.rng)
        outfits = [first, *draw_distractors(placement.rng, first, placement.pick(self.distractors))]
        named = _telling_slots(placement, outfits)
        tracks = self.tracks(placement, len(outfits))
        if _least_apart(tracks) < ELBOW_ROOM:
            raise UnfitError("two workers walked into each other")
        workers = [
            _hire(placement, outfit, tracks[at])
            for outfit, at in zip(outfits, placement.rng.permutation(len(tracks)), strict=True)
        ]
        self._add_pillars(placement, tracks)
        steps = [
            self.step(placement, worker, _describe(outfit, named))
            for worker, outfit in zip(workers, outfits, strict=True)
        ]
        asked, opposite = (among(steps[at], steps) for at in placement.rng.permutation(2))
        return asked, opposite, workers

    def _add_pillars(self, placement: Placement, tracks: Sequence[Floats]) -> None:
        """Each beside somebody's way and towards the start, where it is not in anybody's."""
        prop = placement.prop("pillar", placement.pick(PILLAR_COLORS))
        zones: list[Zone] = [
            Circle(placement.start[:2], FROM_START),
            *(Corridor(track[:, 1:3], ELBOW_ROOM + 0.2) for track in tracks),
        ]
        for _ in range(self.pillars):
            track = placement.pick(tracks)
            passed = track[placement.pick(range(len(track))), 1:3]
            spot = (
                passed + placement.within((0.2, 0.5)) * (placement.start[:2] - passed) + placement.rng.normal(0, 0.5, 2)
            )
            if all(zone.clearance(spot[None])[0] >= 0 for zone in zones):
                placement.put(prop, spot, 0.0, prop.radius + 1.2)
                zones.append(Circle(spot, 2.5))


class ApproachTask(WorkerTask):
    """Workers stand, or walk a little and stop, all round the start."""

    task: Literal["approach"] = "approach"
    distance: PlacingSpan = (4.5, 11.0)
    walking: float = Field(0.5, ge=0, le=1)  # the chance of each
    within: float = Field(3.0, ge=2.3, le=10)

    DEMANDS: ClassVar = ("stop", "view", "facing")

    def draw_start(self, placement: Placement, height: float) -> Pose:
        return placement.anywhere(height, margin=3.0)

    def tracks(self, placement: Placement, count: int) -> list[Floats]:
        return [
            _stroll(
                placement,
                position,
                placement.within((-math.pi, math.pi)),
                placement.within((2.0, 5.0)),
                placement.within(self.pace),
            )
            if placement.rng.random() < self.walking
            else standing_track(position, placement.within((-math.pi, math.pi)))
            for position in placement.all_round(count, self.distance)
        ]

    def plan(self, placement: Placement) -> StagePair:
        asked, opposite, workers = self.populate(placement)
        # Walkers' regions move, so no check can say whose a stop in both of them is: the pair's must never meet.
        if _least_apart([np.array(worker.track) for worker in workers[:2]]) < 2 * self.within:
            raise UnfitError("the two workers of the pair came too near each other")
        return StagePair(asked, opposite, sighted=tuple((worker, placement.facing(worker)) for worker in workers))

    def step(self, placement: Placement, worker: PlacedObject, words: str) -> Step:
        if min(math.dist(row[1:], placement.start[:2]) for row in worker.track) < self.within + 0.8:
            raise UnfitError("a worker came within reach of the start")
        check = ReachCheck(name=worker.name, track=worker.track, radius=self.within, height=about(worker), search=True)
        leg = ApproachLeg(
            worker.track, CHEST, STANDOFF, EYE_LEVEL, placement.obstacles(but=worker), searches=True, speed=1.3
        )
        on_demand: dict[str, dict[str, Any]] = {"view": {"in_view": True}, "facing": {"facing_deg": 45.0}}
        return Step((check,), (leg,), {"target": words}, worker, on_demand=on_demand)


class FollowTask(WorkerTask):
    """Workers set out from the start view, each their own way."""

    task: Literal["follow"] = "follow"
    distractors: tuple[Literal[1, 2, 3, 4], ...] = Field((2,), min_length=1)
    distance: PlacingSpan = (3.2, 6.0)
    duration: float = Field(20.0, ge=8, le=60)

    DEMANDS: ClassVar = ("view", "behind")

    def tracks(self, placement: Placement, count: int) -> list[Floats]:
        tracks = []
        for sector in range(count):
            askew = 0.85 * half_view(placement) * (2 * (sector + placement.rng.random()) / count - 1)
            distance, pace = placement.within(self.distance), placement.within(self.pace)
            position = placement.ahead(distance * math.cos(askew), distance * math.sin(askew))
            away = bearing(placement.start, *position) + placement.within((-0.6, 0.6))
            tracks.append(_stroll(placement, position, away, pace * self.duration, pace))
        return tracks

    def plan(self, placement: Placement) -> StagePair:
        asked, opposite, workers = self.populate(placement)
        return StagePair(asked, opposite, tuple(workers))

    def step(self, placement: Placement, worker: PlacedObject, words: str) -> Step:
        check = FollowCheck(
            name=worker.name, track=worker.track, duration=self.duration, height=about(worker), in_view=0
        )
        leg = ApproachLeg(
            worker.track, CHEST, 2.5, EYE_LEVEL, placement.obstacles(but=worker), until=self.duration, speed=1.4
        )
        on_demand = {"view": {"in_view": 0.6}, "behind": {"behind": 0.7}}
        return Step((check,), (leg,), {"target": words}, worker, duration=self.duration, on_demand=on_demand)


def _hire(placement: Placement, outfit: Outfit, track: Floats) -> PlacedObject:
    placement.keep_out += [
        Corridor(track[:, 1:3], WALK_BERTH),
        Corridor(np.array([placement.start[:2], track[0, 1:3]]), 0.7),
    ]
    return placement.enlist(lambda builder: builder.add_worker(outfit, track), room=ELBOW_ROOM, track=track)


def _stroll(placement: Placement, position: Floats, yaw: float, length: float, pace: float) -> Floats:
    """A walk of about that length, with a bend every few metres."""
    points, start = [position], np.array([placement.start[:2]])
    while length > 0:
        piece = min(max(length, 1.0), placement.within((2.5, 4.5)))
        yaws = yaw + placement.rng.uniform(0.0, 0.2 if len(points) == 1 else 0.9) * placement.pick((-1, 1)) + _SWERVES
        ends = points[-1] + piece * np.column_stack([np.cos(yaws), np.sin(yaws)])
        fits = (
            at
            for at in np.flatnonzero(placement.on_floor(ends, 1.0))
            if Corridor([points[-1], ends[at]], FROM_START).clearance(start)[0] >= 0
        )
        if (chosen := next(fits, None)) is None:
            raise UnfitError("a worker had nowhere to walk")
        points.append(ends[chosen])
        yaw, length = yaws[chosen], length - piece
    return walk_track(points, pace)


def _least_apart(tracks: Sequence[Floats]) -> float:
    """The nearest that any two ever come."""
    times = np.arange(0.0, max(track[-1, 0] for track in tracks) + 0.5, 0.25)
    places = [np.interp(times, track[:, 0], track[:, 1] + 1j * track[:, 2]) for track in tracks]
    return min(float(np.abs(one - other).min()) for one, other in combinations(places, 2))


def _telling_slots(placement: Placement, outfits: Sequence[Outfit]) -> tuple[str, ...]:
    """Large garments whose colours alone tell each of the first two outfits from every other."""

    def tell(slots: Sequence[str]) -> bool:
        colors = [[outfit[slot].color for slot in slots] for outfit in outfits]
        return colors.count(colors[0]) == colors.count(colors[1]) == 1

    enough = [slots for size in (1, 2, 3) for slots in combinations(TELLING_SLOTS, size) if tell(slots)]
    if not enough:
        raise UnfitError("two workers were dressed alike")
    return tuple(placement.rng.permutation(placement.pick(enough)).tolist())


def _describe(outfit: Outfit, slots: Sequence[str]) -> str:
    *others, last = (either([outfit[slot].phrases[0], *outfit[slot].phrases]) for slot in slots)
    clothes = f"{', '.join(others)} and {last}" if others else last
    return f"(worker|worker|person) (in|with|wearing) the {clothes}"


def difficulty_tags(scene: Scene, target: int, flight: Flight, fov_deg: float) -> tuple[str, ...]:
    """`find`: out of view at the start. `obstructed`: at some moment in the camera's field, and wholly hidden."""
    (track,) = (mover.track for mover in scene.movers if mover.object == target)
    sight = np.interp(flight.time, track[:, 0], track[:, 1] + 1j * track[:, 2]) - _level(flight.position)
    in_field = np.abs(np.angle(sight * np.exp(-1j * np.asarray(flight.yaw)))) <= math.radians(fov_deg) / 2
    tags = {
        "find": not in_field[0],
        "close": abs(sight[0]) < CLOSE,
        "far": np.abs(sight).max() > FAR,
        "height_change": np.ptp(flight.position[:, 2]) > HEIGHT_CHANGE,
        "obstructed": _ever_hidden(scene, flight.position[in_field], sight[in_field]),
        "extended": flight.time[-1] > EXTENDED,
    }
    return tuple(tag for tag, holds in tags.items() if holds)


def _level(points: Floats) -> np.ndarray:
    return points[:, 0] + 1j * points[:, 1]


def _ever_hidden(scene: Scene, cameras: Floats, sight: np.ndarray) -> bool:
    """Rays are cast only at the moments when something of a person's height stands on the line of sight."""
    tall = [index for index, thing in enumerate(scene.objects) if thing.height > 1.5 and thing.radius < 3]
    places = _level(np.array([scene.objects[index].position for index in tall]).reshape(-1, 3))
    local = (places - _level(cameras)[:, None]) / sight[:, None]
    radii = np.array([scene.objects[index].radius for index in tall])
    in_line = (local.real > 0) & (local.real < 1) & (np.abs(local.imag * sight[:, None]) < radii)
    parts = scene.parts[np.isin(scene.parts["object"], np.array(tall)[in_line.any(axis=0)])]
    for camera, way in zip(cameras[in_line.any(axis=1)], sight[in_line.any(axis=1)], strict=True):
        ends = [(way + 1j * aside * way / abs(way), z - camera[2]) for aside, z in _BODY]
        if len(parts) and (first_hits(parts, camera, [(end.real, end.imag, up) for end, up in ends])[0] < 1).all():
            return True
    return False
