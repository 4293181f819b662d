"""Refusing an episode that a back end cannot show, since its score would not be the policy's."""

from flyproof.core.errors import InputError
from flyproof.envs.backend import Backend, Feature
from flyproof.scenarios.episode import Episode

READS_LABELS = ("scan", "face")  # checks


def features_of(backend: Backend) -> frozenset[Feature]:
    """One that declares none has none."""
    return frozenset(getattr(backend, "features", ()))


def require(backend: Backend, feature: Feature, why: str) -> None:
    """`why` is a sentence without its full stop."""
    if feature not in features_of(backend):
        raise InputError(f"{why}, and the {backend.name} back end has no {feature}. Fly it on one that has: bullet.")


def require_episode(backend: Backend, episode: Episode) -> None:
    """Raise an `InputError` that names the scenario and the first thing that the back end lacks for it."""
    scene, named = episode.scene, f"Scenario {episode.scenario!r}"
    if Feature.DECALS in episode.needs or (
        scene.decals and any(stage.check in READS_LABELS for stage in episode.task.stages)
    ):
        require(backend, Feature.DECALS, f"{named} cannot be done without reading labels or signs")
    level = getattr(backend, "level", None)  # the user's own, which may hold the building already
    for thing in (scene.objects[mesh.object] for mesh in scene.meshes):
        if level is None or level.builds(thing):
            require(backend, Feature.MESHES, f"{named} has {thing.name!r}, which is made of triangles")
    if episode.start_surface is not None:
        require(backend, Feature.GROUND_STARTS, f"{named} starts on {episode.start_surface!r}")
    if episode.movers_wait and scene.movers:
        require(backend, Feature.WAITING_MOVERS, f"{named} has workers or forklifts that wait for a hovering vehicle")
