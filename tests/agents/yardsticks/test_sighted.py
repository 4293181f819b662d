"""`sighted` passes the jobs, and uses no truth but what its camera shows."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from flyproof.agents.piloting.drone import Drone
from flyproof.agents.plans import Decline
from flyproof.agents.sighted.agent import Sighted
from flyproof.agents.sighted.eyes import Eyes
from flyproof.core.errors import InputError
from flyproof.runners import evaluate
from flyproof.scenarios.geometry import first_hits
from flyproof.scenarios.suite import load_suite

JOBS = [entry.scenario for entry in load_suite("warehouse-500").entries]
SEEDS = {"decline": 1}  # which has a no-fly zone


@pytest.fixture(scope="module")
def flown(pair, fly):
    """A job's first episode, its verdict, and each observation with the answer to it."""
    flights = {}

    def flown(name):
        if name not in flights:
            episode, calls = pair(name, SEEDS.get(name, 0))[0], []
            flights[name] = episode, fly(episode, Sighted(), on_answer=lambda *call: calls.append(call)), calls
        return flights[name]

    return flown


def views(episode, calls):
    drone, eyes = Drone(), Eyes(episode.scene)
    for observation, _ in calls:
        drone.update(observation)
        yield observation, eyes.recognise(drone)


@pytest.mark.parametrize("name", ["crossing", "decline", "dock", "retarget", "scan"])
def test_it_passes(name, flown):
    _, verdict, _ = flown(name)
    assert verdict.passed, [one.reason for one in verdict.conditions if not one.passed]


@pytest.mark.heavy
@pytest.mark.parametrize("name", JOBS)
def test_it_passes_nine_in_ten(name, pair, fly):
    assert sum(fly(episode, Sighted()).passed for seed in range(5) for episode in pair(name, seed)) >= 9


class Blinkered:
    """A scene with no solids, whose objects and movers can be asked about only while they show, and only about now."""

    def __init__(self, scene):
        self._scene, self.objects, self.decals, self.observation = scene, self, scene.decals, None
        self.movers = [SimpleNamespace(object=one.object, pose_at=self._pose_of(one)) for one in scene.movers]

    def __getitem__(self, key):
        assert key in self.observation.truth.ids["forward"]
        return self._scene.objects[key]

    def _pose_of(self, mover):
        def pose_at(time):
            assert self[mover.object] and time <= self.observation.time
            return mover.pose_at(time)

        return pose_at


@pytest.mark.parametrize("name", ["crossing", "decline", "retarget"])
def test_it_flies_the_same_with_all_other_truth_taken_away(name, flown):
    episode, _, calls = flown(name)
    scene, agent, elsewhere = Blinkered(episode.scene), Sighted(), {"corners": ((90, 90), (91, 91))}
    rules = [one.model_copy(update=elsewhere) if hasattr(one, "corners") else one for one in episode.task.added_rules]
    assert name != "decline" or rules != list(episode.task.added_rules)
    task = SimpleNamespace(added_rules=rules, rules=episode.task.rules)
    agent.reveal(SimpleNamespace(scene=scene, task=task, meaning=episode.meaning, changes=episode.changes), None)
    for observation, plan in calls:
        scene.observation = replace(observation, truth=observation.truth._replace(state=None, touching=None))
        again = agent.act(scene.observation)
        assert type(again) is type(plan)
        np.testing.assert_array_equal(getattr(again, "values", 0), getattr(plan, "values", 0))


def test_it_does_not_hear_a_change_before_it_is_spoken(pair, fly):
    (one, other), plans = pair("retarget"), ([], [])
    assert one.changes[0].meaning != other.changes[0].meaning
    for episode, own in zip((one, other), plans, strict=True):
        calls = int(Sighted.card.rate * one.changes[0].time)
        fly(episode, Sighted(), calls=calls, on_answer=lambda _, plan, own=own: own.append(plan.values))
    np.testing.assert_array_equal(*plans)


def test_it_reads_only_signs_that_face_it_with_nothing_solid_between(flown):
    episode, _, calls = flown("scan")
    decals, hidden = [decal for decal in episode.scene.decals if decal.text], []
    for observation, view in views(episode, calls[::8]):
        eye = observation.truth.cameras["forward"].position
        for key, inscription in view.inscriptions.items():
            assert inscription.text == decals[key].text
            assert ((complex(*observation.odometry.camera_position[:2]) - inscription.at) / inscription.normal).real > 0
            hidden.append(first_hits(episode.scene.parts, eye, [decals[key].position - eye])[0][0] < 0.99)
    assert len(hidden) > 30 and np.mean(hidden) < 0.05  # the pixel nearest to a sign's middle may look just past a post


@pytest.mark.parametrize(("name", "trait"), [("dock", "name"), ("retarget", "tag")])
def test_it_knows_a_number_only_while_it_reads_it(name, trait, flown):
    episode, _, calls = flown(name)
    kind = episode.meaning[name == "dock"].target.kind
    known = []
    for _, view in views(episode, calls[::3]):
        read = {one.text for one in view.inscriptions.values() if one.on == kind}
        numbers = [one.traits.get(trait) for one in view.sightings.values() if one.kind == kind]
        assert set(numbers) - {None} == read
        known += numbers
    assert None in known and any(known)


@pytest.mark.parametrize("ablate", ["vision", "language"])
def test_it_needs_both_the_picture_and_the_words(ablate, pair, fly):
    answers = []
    verdict = fly(
        pair("crossing")[0], Sighted(), ablate=ablate, calls=60, on_answer=lambda _, plan: answers.append(plan)
    )
    assert not verdict.passed and isinstance(answers[-1], Decline)


def test_an_episode_whose_meaning_is_not_known_stops_the_run(tmp_path):
    with pytest.raises(InputError, match="must be told what the words mean"):
        evaluate(agent="sighted", scenario="navigate", episodes=1, workers=0, video="none", out=tmp_path / "run")
