"""The stages of the open floor, flown among the racks. Their checks stay, and their legs are planned."""

import math
from dataclasses import replace

import numpy as np

from flyproof.core.frames import Pose, wrap
from flyproof.scenarios.legs.capped import capped
from flyproof.scenarios.legs.planned import YieldingLeg
from flyproof.scenarios.legs.relative import PauseLeg
from flyproof.scenarios.legs.steering import bearing
from flyproof.scenarios.meaning import Deed, Description
from flyproof.scenarios.planning.stages import NoWayError, legs_for
from flyproof.scenarios.reference import Progress, Reference
from flyproof.scenarios.sites.targets import all_suited
from flyproof.scenarios.tasks.generator import Step, TaskGenerator
from flyproof.scenarios.tasks.jobs.job import Errand, ErrandPair
from flyproof.scenarios.tasks.jobs.workplace import Workplace
from flyproof.scenarios.tasks.objects import ObjectTask, among
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.tasks.validity import MARGIN
from flyproof.scenarios.world import Corridor

OWN_OPPOSITE = ("orbit", "bypass", "retreat")  # the rest name another target
LOOK_ALIKES = 10
LONGEST = 600.0  # s
SWATH = 3.0  # m between the passes of a search that covers a whole site


def borrowed_errands(stage: TaskGenerator, work: Workplace) -> ErrandPair:
    """A basic motion, or a deed on an object: one of a site's targets, or one that is stood in view."""
    start, work.start, work.at_rest = work.start, work.here, True  # these stages plan from the start
    try:
        asked, opposite = _steps(stage, work) if isinstance(stage, ObjectTask) else stage.plan(work)[:2]
    finally:
        work.start, work.named = start, None
    first = _flown(stage, work, asked)
    try:
        return ErrandPair(first, _flown(stage, work, opposite) if opposite else None)
    except UnfitError:
        if work.building.site:  # nothing there can be moved to make room
            return ErrandPair(first)
        raise


def _steps(stage: ObjectTask, work: Workplace) -> tuple[Step, Step | None]:
    things = _site_targets(stage, work) if work.building.site else _stood_in_view(stage, work)
    if stage.task in OWN_OPPOSITE:
        work.named = things[0], things
        asked, opposite, *_ = stage.plan(work)
        return asked, opposite
    steps = [step for thing in things if (step := stage.step(work, thing))]
    return among(steps[0], steps), among(steps[1], steps) if len(steps) > 1 else None


def _site_targets(stage: ObjectTask, work: Workplace) -> list[PlacedObject]:
    """The one to ask for, and then the others that suit."""
    things, unfit = all_suited(stage, work.targets, work.vehicle)
    if not (allowed := [thing for thing in things if thing.name in (stage.targets or [thing.name])]):
        raise UnfitError(". ".join(f"{name}: {reason}" for name, reason in unfit.items()))
    target = work.pick([thing for thing in allowed if thing.name not in work.visited] or allowed)
    if math.dist(target.xy, work.here[:2]) < target.prop.radius + 2.5 and work.at_start:
        raise UnfitError(f"the start was at {target.name!r} already")
    work.visited.add(target.name)
    others = sorted((thing for thing in things if thing is not target), key=lambda one: math.dist(one.xy, target.xy))
    return [_turned_away(thing, work.here) for thing in (target, *others[:LOOK_ALIKES])]


def _turned_away(thing: PlacedObject, pose: Pose) -> PlacedObject:
    """An opening is flown through from the side that the vehicle is on."""
    backwards = thing.prop.opening and math.cos(bearing(pose, *thing.xy) - thing.yaw) < 0
    return replace(thing, yaw=wrap(thing.yaw + math.pi)) if backwards else thing


def _stood_in_view(stage: ObjectTask, work: Workplace) -> list[PlacedObject]:
    """Two of one kind in two colours. An earlier stage's are used again, since the words would fit both."""
    kind = work.pick(
        [kind for kind in stage.kinds if not any(one.prop.kind == kind for one in work.things)] or stage.kinds
    )
    if len(things := [thing for thing in work.things if thing.prop.kind == kind]) < 2:
        usual = work.rng.permutation(work.colors_of(kind)).tolist()
        colors = list(dict.fromkeys([*work.rng.permutation(stage.colors or usual).tolist(), *usual, "white"]))[:2]
        props = [stage.make(work, kind, color) for color in colors]
        room = max(map(stage.room, props))
        places = work.places_ahead(props, stage.distance, room - 0.7)
        things = [
            work.put(prop, at, stage.facing(work, at), room, stage.clear(prop), work.here)
            for prop, at in zip(props, work.spread(places, 2, room + props[0].radius), strict=True)
        ]
        if not all(map(work.shows, things)):
            raise UnfitError(f"a {kind} was hidden or too small in the picture")
    return sorted(
        things, key=lambda thing: (thing.name in work.visited, thing.color not in (stage.colors or [thing.color]))
    )


def _flown(stage: TaskGenerator, work: Workplace, step: Step) -> Errand:
    airspace, target, search = work.planned(), step.target, 0.0
    if target and not (work.building.site is None or work.shows(target, 0.3)):
        (west, east), (south, north) = work.building.floor
        search = round(min((east - west) * (north - south) / SWATH, 400.0), 1)
        looking = {"search_distance": search} | ({"search": True} if step.checks[-1].check == "reach" else {})
        step = replace(step, checks=(step.checks[-1].model_copy(update=looking),))
    try:
        legs = legs_for(step.demanding(step.on_demand).checks[-1], airspace, work.here) if target else step.legs
    except NoWayError as reason:
        raise UnfitError(str(reason)) from reason
    legs = capped(legs if target else tuple(YieldingLeg(airspace, leg) for leg in legs), work.limits.speed)
    flight = Reference(legs).rollout(work.here, work.clock, Progress(), LONGEST)
    aloft = flight.position[flight.position[:, 2] > (target.prop.height + 0.6 if target and step.lands else -math.inf)]
    if flight.time[-1] - work.clock > LONGEST - 1 or not work.on_floor(aloft[:, :2], work.hull).all():
        raise UnfitError(f"the reference could not fly {stage.task}")
    if not target and airspace.room(aloft[::2]).min() < MARGIN:
        raise UnfitError(f"there was no room for {stage.task} within the rules")
    work.keep_out.append(Corridor([*flight.position[:-1:10], flight.position[-1]], step.berth))
    fields = {**vars(step), "legs": (*legs, *([] if step.lands else [PauseLeg()]))}
    verb = {"navigate": "go_to", "land": "land"}.get(stage.task)
    description = target and Description(
        target.prop.kind, {"color": target.color} if "color" in target.prop.traits else {}
    )
    return Errand(
        **fields,
        meaning=(Deed(verb, description),) if verb else (),  # type: ignore[arg-type]
        ends=Pose(*np.append(flight.position[-1], np.asarray(flight.yaw)[-1]).tolist()),
        seconds=float(flight.time[-1] - work.clock),
        search=search,
        surface=target.name if target and step.lands else None,
    )
