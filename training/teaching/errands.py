"""Stages that no scenario asks for, made up on the open floor: any amount, any order, and things that are not there."""

import cmath
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from flyproof.agents.language.intent import Direction, Intent, Referent
from flyproof.agents.mission.prompts import AXES, SENSE
from flyproof.agents.vocabulary import COLORS
from flyproof.core.frames import Pose
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.legs.approach import ApproachLeg, GoToLeg
from flyproof.scenarios.legs.bypass import BypassLeg
from flyproof.scenarios.legs.capped import capped
from flyproof.scenarios.legs.land import LandLeg
from flyproof.scenarios.legs.orbit import OrbitLeg
from flyproof.scenarios.legs.relative import MoveLeg, PauseLeg, TurnLeg, WeaveLeg
from flyproof.scenarios.legs.steering import Obstacle, Point
from flyproof.scenarios.reference import DeclineLeg, Leg, Progress, Reference
from flyproof.scenarios.scene import SceneObject
from flyproof.scenarios.tasks.beside import BESIDE
from flyproof.scenarios.tasks.jobs.refer import RUNS_ON_DEG
from flyproof.scenarios.tasks.motions import USUAL_MOVE, WEAVE
from flyproof.scenarios.tasks.navigate import CRUISE_HEIGHT, STANDOFF
from flyproof.scenarios.world import PROPS
from flyproof.training.teaching.stages import BRAKING, Stage
from flyproof.training.vision.truth import Sights

IN_REACH = 9.5  # m, within which a look round finds a thing
CLEARLY = 1.0  # m by which "the drum" is nearer than any other
ROOM = 0.3  # m that an errand's flight keeps from everything
TRIES = 12
PLACES = {"behind": 1, "left": 1j, "right": -1j}


class Errands:
    """Draws the next stage from wherever the vehicle is."""

    def __init__(self, episode: Episode, sights: Sights, rng: np.random.Generator) -> None:
        self._episode, self._sights, self._rng = episode, sights, rng
        moving = {mover.object for mover in episode.scene.movers}
        self._props = {
            at: one for at, one in enumerate(episode.scene.objects) if sights.classes[at, 1] and one.kind in PROPS
        }
        self._fixed = [at for at in self._props if at not in moving]
        self._kinds: dict[Callable[[Pose], Stage | None], float] = {
            **{
                self._move: 4,
                self._turn: 2,
                self._face: 0.8,
                self._circle: 5,
                self._go_to: 5,
                self._absent: 1,
                self._weave: 0.6,
            },
            **{
                self._hold: 0.6,
                self._land: 1.2,
                self._come_back: 1,
                self._bypass: 1,
                self._retreat: 0.7,
                self._rise: 0.7,
            },
        }

    def draw(self, pose: Pose, time: float, landed: bool) -> Stage | None:
        """One that can be flown from here, if any is found."""
        if landed:
            return self._take_off(pose)
        shares = np.array(list(self._kinds.values()))
        for attempt in range(TRIES):
            if not attempt % 4:
                make = list(self._kinds)[self._rng.choice(len(shares), p=shares / shares.sum())]
            if (stage := make(pose)) is None:
                continue
            if limit := self._maybe(0.05, 0.3, 1.0):
                legs = stage.reference.legs if stage.reference.declines else capped(stage.reference.legs, limit)
                stage = replace(stage, intent=replace(stage.intent, speed_limit=limit), reference=Reference(legs))
            if self._is_clear(stage, pose, time):
                return stage
        return None

    def _is_clear(self, stage: Stage, pose: Pose, time: float) -> bool:
        flight = stage.reference.rollout(pose, time, Progress(), 50.0)
        places = flight.position[::3]
        if stage.intent.verb in ("land", "dock"):
            places = places[places[:, 2] > places[-1, 2] + 0.7]
        room = self._sights.clearance(places, time) if len(places) else math.inf
        return flight.time[-1] - time < 49.0 and room > self._episode.vehicle.radius + ROOM

    def _maybe(self, chance: float, low: float, high: float) -> float | None:
        """A number that the words state with this chance, even in its logarithm."""
        return math.exp(self._rng.uniform(math.log(low), math.log(high))) if self._rng.random() < chance else None

    def _pick(self, *options: Any) -> Any:
        return options[self._rng.integers(len(options))]

    def _speed(self) -> float | None:
        return self._maybe(0.3, 0.25, 1.7)

    def _move(self, pose: Pose) -> Stage:
        way, distance, speed = self._pick("forward", *AXES), self._maybe(0.9, 0.25, 14.0), self._speed()
        (level, up), turns = AXES[way], way in SENSE and self._rng.random() < 0.2
        metres = distance or USUAL_MOVE / (1 + abs(up))
        leg = MoveLeg(level.real * metres, level.imag * metres, up * metres, turns * cmath.phase(level), speed or 1.0)
        legs = capped((leg,), speed / 0.8) if up and speed else (leg,)
        return Stage(Intent("move", direction=way, distance=distance, speed=speed, nose_first=turns), Reference(legs))

    def _rise(self, pose: Pose) -> Stage:
        height = self._rng.uniform(0.6, 5.0)
        way = self._pick("", "up" if height > pose.z else "down")
        intent = self._pick(*[Intent("move", direction=way, height=height)] * 3, Intent("take_off", height=height))
        return Stage(intent, Reference((MoveLeg(0.0, 0.0, height - pose.z),)))

    def _take_off(self, pose: Pose) -> Stage:
        height = self._maybe(0.5, pose.z + 0.6, 4.0)
        rise = (height or max(CRUISE_HEIGHT, pose.z + 0.8)) - pose.z
        return Stage(Intent("take_off", height=height), Reference((MoveLeg(0.0, 0.0, rise),)))

    def _turn(self, pose: Pose) -> Stage:
        way, angle = self._pick("left", "left", "right", "right", ""), self._maybe(0.9, 0.15, 13.0)
        leg = TurnLeg(SENSE.get(way, 1.0) * (angle or math.pi / 2))
        return Stage(Intent("turn", direction=way, angle=angle), Reference((leg,)))

    def _weave(self, pose: Pose) -> Stage:
        way, bends, speed = self._pick("left", "right", ""), self._pick(0, 2, 3, 4, 5), self._speed()
        leg = WeaveLeg(bends or 2, SENSE.get(way, 1.0) * WEAVE[0], WEAVE[1], speed or 1.0)
        return Stage(Intent("weave", direction=way, bends=bends, speed=speed), Reference((leg,)))

    def _hold(self, pose: Pose) -> Stage:
        seconds = self._maybe(0.7, 1.0, 20.0)
        return Stage(Intent("hold", seconds=seconds), Reference((PauseLeg(seconds + BRAKING if seconds else 0.0),)))

    def _come_back(self, pose: Pose) -> Stage:
        x, y, z, _ = self._episode.start
        legs: tuple[Leg, ...] = (GoToLeg((x, y, z), avoid=self._avoided(None)),)
        if self._rng.random() < 0.7:
            return Stage(Intent("come_back"), Reference(legs))
        return Stage(Intent("dock"), Reference((*legs, LandLeg((x, y, 0.0), self._episode.vehicle.height / 2))))

    def _land(self, pose: Pose) -> Stage | None:
        rest = self._episode.vehicle.height / 2
        if self._rng.random() < 0.5 and (named := self._named(pose, ("pad", "table"))):
            at, thing, referent = named
            return Stage(Intent("land", referent), Reference((LandLeg((*thing.position[:2], thing.height), rest),)), at)
        if self._sights.clearance(np.array([(pose.x, pose.y, 0.7)]), 0.0) < 0.69:
            return None
        return Stage(Intent("land"), Reference((LandLeg((pose.x, pose.y, 0.0), rest),)))

    def _go_to(self, pose: Pose) -> Stage | None:
        if (named := self._named(pose)) is None:
            return None
        (at, thing, referent), place = named, self._pick(*[""] * 7, "front", "beside", *PLACES)
        distance, height, speed = self._maybe(0.2, 0.5, 4.0), self._maybe(0.1, 0.8, 3.5), self._speed()
        gap, z, look = thing.radius + self._episode.vehicle.oversize, height or CRUISE_HEIGHT, _middle(thing)
        leg: Leg = ApproachLeg(
            ((0.0, *look[:2]),), look[2], gap + (distance or STANDOFF), z, self._avoided(at), speed=speed or 1.0
        )
        if place in PLACES:
            sight = complex(*look[:2]) - complex(*pose[:2])
            goal = complex(*look[:2]) + (gap + (distance or BESIDE)) * PLACES[place] * sight / abs(sight)
            leg = GoToLeg((goal.real, goal.imag, z), look, self._avoided(None), speed=speed or 1.0)
        intent = Intent("go_to", referent, place=place, distance=distance, height=height, speed=speed)
        return Stage(intent, Reference((leg,)), at)

    def _circle(self, pose: Pose) -> Stage | None:
        if (named := self._named(pose)) is None:
            return None
        (at, thing, referent), way = named, self._pick("left", "right", "")
        laps, radius = self._maybe(0.55, 0.25, 3.2), self._maybe(0.4, thing.radius + 0.7, 3.8)
        height, speed = self._maybe(0.15, 0.9, 3.5), self._speed()
        degrees, usual = 360 * (laps or 1) - RUNS_ON_DEG * bool(laps or radius), max(2.0, thing.radius + 1.0)
        leg = OrbitLeg(_middle(thing), radius or usual, height or CRUISE_HEIGHT, way == "right", degrees, speed or 1.0)
        angle = laps and math.tau * laps
        intent = Intent("circle", referent, direction=way, angle=angle, distance=radius, height=height, speed=speed)
        return Stage(intent, Reference((leg,)), at)

    def _bypass(self, pose: Pose) -> Stage | None:
        if (named := self._named(pose)) is None or math.dist(pose[:2], named[1].position[:2]) < 2.5:
            return None
        (at, thing, referent), way, speed = named, self._pick("left", "right"), self._speed()
        offset = SENSE[way] * (thing.radius + self._episode.vehicle.oversize + BESIDE)
        leg = BypassLeg(thing.position[:2], offset, CRUISE_HEIGHT, speed=speed or 1.0)
        return Stage(Intent("bypass", referent, direction=way, speed=speed), Reference((leg,)), at)

    def _retreat(self, pose: Pose) -> Stage | None:
        if (named := self._named(pose)) is None:
            return None
        (at, thing, referent), distance = named, self._maybe(0.7, 0.5, 5.0)
        way, sight = self._pick("back", "back", "forward"), complex(*thing.position[:2]) - complex(*pose[:2])
        closer = distance or 1.5 if way == "forward" else -(distance or 2.0)
        goal = complex(*pose[:2]) + closer * sight / abs(sight)
        leg = GoToLeg((goal.real, goal.imag, pose.z), _middle(thing))
        stage = Stage(Intent("retreat", referent, direction=way, distance=distance), Reference((leg,)), at)
        return stage if closer < abs(sight) - thing.radius - 0.6 else None

    def _face(self, pose: Pose) -> Stage | None:
        if (named := self._named(pose)) is None:
            return None
        (at, thing, referent), look = named, _middle(named[1])
        leg = ApproachLeg(((0.0, *look[:2]),), look[2], math.dist(pose[:2], thing.position[:2]), pose.z)
        return Stage(Intent("turn", referent), Reference((leg,)), at)

    def _absent(self, pose: Pose) -> Stage | None:
        verb = self._pick("go_to", "go_to", "circle", "land", "traverse", "bypass")
        kind = self._pick(*{"land": ("pad", "table"), "traverse": ("hoop", "gate")}.get(verb, PROPS))
        referent = Referent(kind, self._pick(*COLORS))
        if any(_fits(thing, referent) for thing in self._props.values()):
            return None
        way: Direction = self._pick("left", "right") if verb in ("circle", "bypass") else ""
        return Stage(Intent(verb, referent, direction=way), Reference((DeclineLeg("it is not there"),)))

    def _named(self, pose: Pose, kinds: tuple[str, ...] = ()) -> tuple[int, SceneObject, Referent] | None:
        """A thing and words for it. Of several that fit the words, the nearest is meant."""
        away = {at: math.dist(pose[:2], thing.position[:2]) for at, thing in self._props.items()}
        near = [at for at in self._fixed if away[at] < IN_REACH and self._props[at].kind in (kinds or PROPS)]
        if not near:
            return None
        thing = self._props[at := self._pick(*near)]
        kind, color = thing.kind, thing.traits["color"]
        referent = self._pick(*[Referent(kind, color)] * 6, Referent(kind), Referent(kind), Referent("", color))
        rivals = (other for other, one in self._props.items() if other != at and _fits(one, referent))
        if any(away[other] < away[at] + CLEARLY for other in rivals) or away[at] < thing.radius + 0.3:
            return None
        return at, thing, referent

    def _avoided(self, but: int | None) -> tuple[Obstacle, ...]:
        hull = self._episode.vehicle.radius + 0.4
        tall = (self._props[at] for at in self._fixed if at != but and self._props[at].height > 0.9)
        return tuple(Obstacle(((0.0, *thing.position[:2]),), thing.radius + hull) for thing in tall)


def _fits(thing: SceneObject, referent: Referent) -> bool:
    return referent.kind in ("", thing.kind) and referent.color in ("", thing.traits["color"])


def _middle(thing: SceneObject) -> Point:
    return thing.position[0], thing.position[1], thing.position[2] + thing.height / 2
