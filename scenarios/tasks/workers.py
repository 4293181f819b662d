"""Find or follow a worker described by what they wear, among others who wear some of the same."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator, Field

from flyproof.scenarios.legs.approach import ApproachLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.reference import Pose
from flyproof.scenarios.scene import Floats
from flyproof.scenarios.task import Follow, PositiveSpan, Reach
from flyproof.scenarios.tasks.objects import among, half_view
from flyproof.scenarios.tasks.site import Site, Thing, UnfitError
from flyproof.scenarios.tasks.stage import Plan, StageSettings, Step, about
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


class WorkerStage(StageSettings):
    """Base of the two. The opposite names one of the distractors."""

    distractors: tuple[Literal[1, 2, 3, 4], ...] = Field((2, 3), min_length=1)
    pace: Annotated[tuple[Pace, Pace], AfterValidator(lambda span: tuple(sorted(span)))] = (0.5, 0.9)  # m/s
    pillars: int = Field(3, ge=0, le=8)  # the most that stand where they can hide a worker

    SLOTS: ClassVar = ("target",)
    ONLY_FIRST: ClassVar = True
    ONLY_LAST: ClassVar = True

    def tracks(self, site: Site, count: int) -> list[Floats]:
        """A timetable for each worker, all by one rule."""
        raise NotImplementedError

    def step(self, site: Site, worker: Thing, words: str) -> Step:
        raise NotImplementedError

    def populate(self, site: Site) -> tuple[Step, Step, list[Thing]]:
        """The stage on two workers that words can each tell from all the rest, and all the workers."""
        first = draw_outfit(site.rng)
        outfits = [first, *draw_distractors(site.rng, first, site.pick(self.distractors))]
        named = _telling_slots(site, outfits)
        tracks = self.tracks(site, len(outfits))
        if _least_apart(tracks) < ELBOW_ROOM:
            raise UnfitError("two workers walked into each other")
        workers = [
            _hire(site, outfit, tracks[at])
            for outfit, at in zip(outfits, site.rng.permutation(len(tracks)), strict=True)
        ]
        self._add_pillars(site, tracks)
        steps = [
            self.step(site, worker, _describe(outfit, named)) for worker, outfit in zip(workers, outfits, strict=True)
        ]
        asked, opposite = (among(steps[at], steps) for at in site.rng.permutation(2))
        return asked, opposite, workers

    def _add_pillars(self, site: Site, tracks: Sequence[Floats]) -> None:
        """Each beside somebody's way and towards the start, where it is not in anybody's."""
        prop = site.prop("pillar", site.pick(PILLAR_COLORS))
        zones: list[Zone] = [
            Circle(site.start[:2], FROM_START),
            *(Corridor(track[:, 1:3], ELBOW_ROOM + 0.2) for track in tracks),
        ]
        for _ in range(self.pillars):
            track = site.pick(tracks)
            passed = track[site.pick(range(len(track))), 1:3]
            spot = passed + site.within((0.2, 0.5)) * (site.start[:2] - passed) + site.rng.normal(0, 0.5, 2)
            if all(zone.clearance(spot[None])[0] >= 0 for zone in zones):
                site.put(prop, spot, 0.0, prop.radius + 1.2)
                zones.append(Circle(spot, 2.5))


class ApproachStage(WorkerStage):
    """Workers stand, or walk a little and stop, all round the start."""

    task: Literal["approach"] = "approach"
    distance: PositiveSpan = (4.5, 11.0)
    walking: float = Field(0.5, ge=0, le=1)  # the chance of each
    within: float = Field(3.0, ge=2.3, le=10)

    DEMANDS: ClassVar = ("stop", "view", "facing")

    def draw_start(self, site: Site, height: float) -> Pose:
        return site.anywhere(height, margin=3.0)

    def tracks(self, site: Site, count: int) -> list[Floats]:
        return [
            _stroll(site, position, site.within((-math.pi, math.pi)), site.within((2.0, 5.0)), site.within(self.pace))
            if site.rng.random() < self.walking
            else standing_track(position, site.within((-math.pi, math.pi)))
            for position in site.all_round(count, self.distance)
        ]

    def plan(self, site: Site) -> Plan:
        asked, opposite, workers = self.populate(site)
        # Walkers' regions move, so no check can say whose a stop in both of them is: the pair's must never meet.
        if _least_apart([np.array(worker.track) for worker in workers[:2]]) < 2 * self.within:
            raise UnfitError("the two workers of the pair came too near each other")
        return Plan(asked, opposite, sighted=tuple((worker, site.facing(worker)) for worker in workers))

    def step(self, site: Site, worker: Thing, words: str) -> Step:
        if min(math.dist(row[1:], site.start[:2]) for row in worker.track) < self.within + 0.8:
            raise UnfitError("a worker came within reach of the start")
        check = Reach(name=worker.name, track=worker.track, radius=self.within, height=about(worker), search=True)
        leg = ApproachLeg(
            worker.track, CHEST, STANDOFF, EYE_LEVEL, site.obstacles(but=worker), searches=True, speed=1.3
        )
        on_demand: dict[str, dict[str, Any]] = {"view": {"in_view": True}, "facing": {"facing_deg": 45.0}}
        return Step((check,), (leg,), {"target": words}, worker, on_demand=on_demand)


class FollowStage(WorkerStage):
    """Workers set out from the start view, each their own way."""

    task: Literal["follow"] = "follow"
    distractors: tuple[Literal[1, 2, 3, 4], ...] = Field((2,), min_length=1)
    distance: PositiveSpan = (3.2, 6.0)
    duration: float = Field(20.0, ge=8, le=60)

    DEMANDS: ClassVar = ("view", "behind")

    def tracks(self, site: Site, count: int) -> list[Floats]:
        tracks = []
        for sector in range(count):
            askew = 0.85 * half_view(site) * (2 * (sector + site.rng.random()) / count - 1)
            distance, pace = site.within(self.distance), site.within(self.pace)
            position = site.ahead(distance * math.cos(askew), distance * math.sin(askew))
            away = bearing(site.start, *position) + site.within((-0.6, 0.6))
            tracks.append(_stroll(site, position, away, pace * self.duration, pace))
        return tracks

    def plan(self, site: Site) -> Plan:
        asked, opposite, workers = self.populate(site)
        return Plan(asked, opposite, tuple(workers))

    def step(self, site: Site, worker: Thing, words: str) -> Step:
        check = Follow(name=worker.name, track=worker.track, duration=self.duration, height=about(worker), in_view=0)
        leg = ApproachLeg(
            worker.track, CHEST, 2.5, EYE_LEVEL, site.obstacles(but=worker), until=self.duration, speed=1.4
        )
        on_demand = {"view": {"in_view": 0.6}, "behind": {"behind": 0.7}}
        return Step((check,), (leg,), {"target": words}, worker, duration=self.duration, on_demand=on_demand)


def _hire(site: Site, outfit: Outfit, track: Floats) -> Thing:
    site.keep_out += [Corridor(track[:, 1:3], WALK_BERTH), Corridor(np.array([site.start[:2], track[0, 1:3]]), 0.7)]
    return site.enlist(lambda builder: builder.add_worker(outfit, track), room=ELBOW_ROOM, track=track)


def _stroll(site: Site, position: Floats, yaw: float, length: float, pace: float) -> Floats:
    """A walk of about that length, with a bend every few metres."""
    points, start = [position], np.array([site.start[:2]])
    while length > 0:
        piece = min(max(length, 1.0), site.within((2.5, 4.5)))
        yaws = yaw + site.rng.uniform(0.0, 0.2 if len(points) == 1 else 0.9) * site.pick((-1, 1)) + _SWERVES
        ends = points[-1] + piece * np.column_stack([np.cos(yaws), np.sin(yaws)])
        fits = (
            at
            for at in np.flatnonzero(site.on_floor(ends, 1.0))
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


def _telling_slots(site: Site, outfits: Sequence[Outfit]) -> tuple[str, ...]:
    """Large garments whose colours alone tell each of the first two outfits from every other."""

    def tell(slots: Sequence[str]) -> bool:
        colors = [[outfit[slot].color for slot in slots] for outfit in outfits]
        return colors.count(colors[0]) == colors.count(colors[1]) == 1

    enough = [slots for size in (1, 2, 3) for slots in combinations(TELLING_SLOTS, size) if tell(slots)]
    if not enough:
        raise UnfitError("two workers were dressed alike")
    return tuple(site.rng.permutation(site.pick(enough)).tolist())


def _describe(outfit: Outfit, slots: Sequence[str]) -> str:
    *others, last = (either([outfit[slot].phrases[0], *outfit[slot].phrases]) for slot in slots)
    clothes = f"{', '.join(others)} and {last}" if others else last
    return f"(worker|worker|person) (in|with|wearing) the {clothes}"
