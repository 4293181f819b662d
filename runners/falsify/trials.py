"""One flight of a search, and the parts of it that a worker does."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from flyproof.agents.baselines import Expert
from flyproof.core.errors import InputError
from flyproof.core.frames import wrap
from flyproof.core.storage import Document
from flyproof.envs.backend import Backend
from flyproof.runners.batch.jobs import WorkerConfig
from flyproof.runners.falsify.editing import edited, fixed_target, moved_start
from flyproof.runners.falsify.limits import SearchLimits
from flyproof.runners.falsify.subjects import all_words, passers_by, reference_path, subjects_of
from flyproof.runners.falsify.variation import Variation, binned, features_of
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.logs import as_written
from flyproof.scenarios.movers import as_walked
from flyproof.scenarios.pins import SavedEpisode
from flyproof.scenarios.scenario import make_episode

TRIAL = "trial.json"
WORD = "word "  # starts the feature of each word of the instruction

Simulator = Callable[[], Backend]


class Trial(Document):
    """trial.json, beside the flight's record."""

    id: str
    variation: Variation  # as it was made
    features: tuple[str, ...] = ()
    # `unfair`: the policy failed, and so did `expert`. `no layout`: nothing was flown.
    outcome: Literal["passed", "failed", "unfair", "no layout"]
    cause: str | None = None
    words: str = ""
    disturbed: dict[str, float] = Field(default_factory=dict)  # all that is in force
    margins: dict[str, float] = Field(default_factory=dict)  # the least of each condition that measures something


class Proposal(NamedTuple):
    """Variations, of which the one whose features weigh most is flown."""

    id: str
    variations: Sequence[Variation]
    weigh: Callable[[Sequence[str]], float] = len


class Made(NamedTuple):
    """The variation that was chosen."""

    variation: Variation
    features: tuple[str, ...]
    saved: SavedEpisode


class Survey(NamedTuple):
    """What there is to take away from an episode, and to say of it."""

    loose: Mapping[str, str]  # by name, a clause on where each is; those farthest from the reference flight first
    anchor: str  # what an added object stands by
    setting: str  # where the target is from the start, or nothing


def make_best(proposal: Proposal, limits: SearchLimits, config: WorkerConfig, _: Simulator) -> Made | None:
    """None if none of the seeds has a valid layout."""

    def features(episode: Episode, variation: Variation) -> tuple[str, ...]:
        return (*features_of(variation, limits), *_features(episode))

    def hoped_for(episode: Episode, variation: Variation) -> float:
        start = moved_start(episode.start, variation.shift) if variation.shift else episode.start
        return proposal.weigh(features(replace(episode, start=start), variation))

    generated = []
    for variation in proposal.variations:
        with suppress(InputError):
            episode = _generate(variation, config)
            generated.append((hoped_for(episode, variation), episode, variation))
    best, most = None, -math.inf
    for hope, episode, variation in sorted(generated, key=lambda each: -each[0]):
        if hope > most:  # or it is not worth the time that testing its changes takes
            made = _changed(episode, variation, config)
            if (weight := proposal.weigh(features(*made))) > most:
                best, most = made, weight
    return Made(best[1], features(*best), SavedEpisode.of(best[0])) if best else None


def _generate(variation: Variation, config: WorkerConfig, **disturbance: float) -> Episode:
    (scenario,), given = config.scenarios.values(), config.arguments
    return make_episode(
        scenario,
        variation.seed,
        given.split or "test",
        vehicle=config.vehicle,
        disturbance=scenario.disturbance.model_copy(update=variation.disturbance | disturbance),
        instruction=given.instruction,
        words_seed=variation.words_seed,
    )


def _changed(episode: Episode, variation: Variation, config: WorkerConfig) -> tuple[Episode, Variation]:
    (scenario,) = config.scenarios.values()
    if scenario.start.at or scenario.start.yaw_deg is not None:  # the file says where it starts
        variation = variation.model_copy(update={"shift": None})
    stages = [stage for choices in scenario.choices for stage in choices if scenario.among_racks]
    banned = {kind for stage in stages for kind in stage.kinds_used()}  # as the generator keeps them out of the clutter
    episode, made = edited(episode, variation, banned)
    if made.shift or made.added or made.delay or made.removed:  # they describe the episode as it was generated
        episode = replace(episode, tags=(), factors={})
    return episode, made


def _target_from_start(episode: Episode) -> tuple[float, float]:
    """Metres, and degrees to the left."""
    assert episode.target is not None
    x, y, _ = episode.scene.objects[episode.target].position
    east, north = x - episode.start.x, y - episode.start.y
    return math.hypot(east, north), math.degrees(wrap(math.atan2(north, east) - episode.start.yaw))


def _features(episode: Episode) -> list[str]:
    """What came with the seed."""
    features = [WORD + word for word in re.findall(r"[^\W\d]+", all_words(episode).lower())]
    features += [f"task {phase.task}" for phase in episode.phases] + [*binned("height", episode.start.z, (0, 3))]
    if episode.target is not None:
        target, (metres, degrees) = episode.scene.objects[episode.target], _target_from_start(episode)
        features += [f"target {each}" for each in (target.kind, *target.traits.values())]
        features += [f"range {int(3 * math.log(1 + metres))}", f"~range {int(metres)}"]
        features += [f"bearing {degrees // 25:.0f}", f"~bearing {degrees // 10:.0f}"]
    return list(dict.fromkeys(features))


def expert_passes(saved: SavedEpisode, _: WorkerConfig, simulator: Simulator) -> bool:
    """In the same simulator and disturbance, judged as a run would judge it."""
    episode = saved.load()
    flight = as_written(rollout(episode, Expert(), simulator()).flight)[1]
    return judge(flight, episode.task, as_walked(episode.scene, flight), episode.vehicle).passed


def survey(variation: Variation, config: WorkerConfig, _: Simulator) -> Survey:
    """Loose objects are the passers-by, and those that the same seed lacks with no clutter. A site's own all stay."""
    (scenario,), episode = config.scenarios.values(), _generate(variation, config)
    objects, path, target = episode.scene.objects, reference_path(episode)[:, :2], fixed_target(episode)
    bare = objects if scenario.site else _generate(variation, config, clutter=0.0).scene.objects
    needed = {(thing.name, thing.position) for thing in (*bare, *(objects[index] for index in subjects_of(episode)))}
    moving = [] if episode.reference.declines else passers_by(episode)
    gaps, clauses = {}, {}
    for index, thing in enumerate(objects):
        if index in moving:
            gaps[thing.name], clauses[thing.name] = 0.0, f"the {thing.name} is on the move"
        elif (thing.name, thing.position) not in needed:
            gap = gaps[thing.name] = float(np.linalg.norm(path - thing.position[:2], axis=1).min()) - thing.radius
            clauses[thing.name] = f"the {thing.name} stands {max(gap, 0):.1f} m from the way"
    setting = ""
    if episode.target is not None:
        metres, degrees = _target_from_start(_changed(episode, variation, config)[0])
        side = f"{abs(degrees):.0f}° to the {'left' if degrees > 0 else 'right'}"
        setting = f"the {objects[episode.target].name} {metres:.1f} m away and {side}"
    loose = {name: clauses[name] for name in sorted(gaps, key=lambda name: -gaps[name])}
    return Survey(loose, "the target" if target else "the end of the way", setting)
