"""Which tasks a site can hold, and which of its targets suit each."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from flyproof.core.errors import InputError, unknown_name
from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.tasks.generator import TaskGenerator
from flyproof.scenarios.tasks.land import LEEWAY, LandTask
from flyproof.scenarios.tasks.motions import FreeTask
from flyproof.scenarios.tasks.objects import ObjectTask
from flyproof.scenarios.tasks.placement import PlacedObject, UnfitError
from flyproof.scenarios.tasks.traverse import TraverseTask, require_fit
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import Prop

TARGET_TASKS = ("orbit", "navigate", "bypass", "retreat", "land", "traverse")
PLANNED_TASKS = ("orbit", "navigate", "land", "traverse")  # the others' words hold only with the target in view
PLACING_KEYS = ("kinds", "colors", "pad_radius", "opening", "center_height")
LEVEL = 0.04  # m by which an imported top may be uneven
_FAR = 100.0  # rays from this high are as good as vertical


def check_stage(stage: TaskGenerator, site: FixedSite | None) -> None:
    """Refuse a stage that does not go with the scenario's site, or with its having none."""
    named = stage.targets if isinstance(stage, ObjectTask) else None
    if site is None:
        if named:
            raise ValueError(f"{stage.task} lists targets, which only a scenario with a site has")
        if isinstance(stage, ObjectTask) and stage.in_view is False:
            raise ValueError(f"{stage.task} has in_view: false, which only a scenario with a site can have")
        return
    if isinstance(stage, FreeTask):
        return
    if stage.task not in TARGET_TASKS:
        raise ValueError(
            f"{stage.task} arranges its own scene, so it cannot be flown in a site; "
            f"{', '.join(TARGET_TASKS)} and the basic motions can"
        )
    for key in PLACING_KEYS:
        if key in stage.model_fields_set:
            raise ValueError(f"{stage.task} places nothing in a site, so it takes no {key}; choose with `targets`")
    if isinstance(stage, ObjectTask) and stage.in_view is False and stage.task not in PLANNED_TASKS:
        raise ValueError(f"{stage.task} is measured from the line to its target, so that must be in view")
    if not site.targets:
        raise ValueError(f"{stage.task} needs a target, and the site file lists none")
    for name in named or ():
        if name not in site.targets:
            raise unknown_name("target", name, site.targets)


def things_of(site: FixedSite) -> dict[str, PlacedObject]:
    """The site's targets as stages know them."""
    things = {}
    for name, target in site.targets.items():
        index, prop = target.index, target.prop
        (x, y, _), yaw = site.scene.objects[index].position, site.scene.objects[index].yaw
        # Messages call a thing by its kind.
        things[name] = PlacedObject(index, name, replace(prop, kind=name), x, y, yaw, prop.radius, ((0.0, x, y),))
    return things


def suited(stage: ObjectTask, thing: PlacedObject, vehicle: Vehicle) -> PlacedObject:
    """The thing, ready for this stage. Raises `UnfitError` if its shape rules the stage out."""
    opening = thing.prop.opening
    if isinstance(stage, TraverseTask):
        if opening is None:
            raise UnfitError("it is not an opening to fly through")
        try:
            require_fit(vehicle, min(opening.width, opening.height))
        except InputError as error:
            raise UnfitError(str(error).rstrip(".")) from error
    if isinstance(stage, LandTask):
        needed = vehicle.radius + LEEWAY
        if not _is_level(thing.prop, needed):
            raise UnfitError(f"it has no level top to land on, {2 * needed:g} m across at its middle")
        return replace(thing, prop=replace(thing.prop, surface_radius=thing.prop.surface_radius or thing.prop.radius))
    return thing


def all_suited(
    stage: ObjectTask, things: Iterable[PlacedObject], vehicle: Vehicle
) -> tuple[list[PlacedObject], dict[str, str]]:
    """Those that suit the stage, and by name why each other does not."""
    fit, unfit = [], {}
    for thing in things:
        try:
            fit.append(suited(stage, thing, vehicle))
        except UnfitError as reason:
            unfit[thing.name] = str(reason)
    return fit, unfit


def _is_level(prop: Prop, radius: float) -> bool:
    spots = np.outer((0.05, 0.5, 1.0), radius * np.exp(1j * np.arange(12) * math.tau / 12)).ravel()
    rays = np.column_stack([spots.real, spots.imag, np.full(len(spots), -_FAR)])
    drops = (first_hits(prop.parts, (0, 0, prop.height + _FAR), rays)[0] - 1) * _FAR
    return bool(drops.max() <= LEVEL)
