"""The typed wording of the open floor: `NAME+typed`, and the suite `motion-typed`."""

import pytest

from flyproof.agents.remote.native import episode_message, read_episode
from flyproof.core.errors import InputError
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.batch.planning import episode_of, plan_run
from flyproof.scenarios.scenario import Scenario, load_scenario, make_episode
from flyproof.scenarios.suite import load_suite
from flyproof.scenarios.wording import readings
from tests.scenarios.jobs.test_words import said
from tests.scenarios.tasks.test_demands import STAGES


@pytest.mark.parametrize("task", STAGES)
def test_each_task_has_typed_clauses_that_no_split_has(task):
    wording = STAGES[task][1].wording
    assert len(said(wording.typed)) >= 10
    assert not said(wording.typed) & said((*wording.train, *wording.val, *wording.test))
    for template in wording.typed:
        assert len(list(readings(template))) == 1
        assert "{+" in template  # a misspelt phrase would not be recognised


def test_the_suite_has_the_entries_of_motion_1000():
    usual = load_suite("motion-1000").entries
    expected = tuple(entry.model_copy(update={"scenario": f"{entry.scenario}+typed"}) for entry in usual)
    assert load_suite("motion-typed").entries == expected


def test_a_run_keeps_the_scene_and_changes_the_words_and_the_fingerprint():
    plans = [
        plan_run(make_arguments(agent="expert", suite=suite, only=["orbit-0003"]))
        for suite in ("motion-1000", "motion-typed")
    ]
    usual, typed = (episode_of(one.keys[0], one.scenarios[one.keys[0].source], one.vehicle, None) for one in plans)
    assert (typed.start, typed.target, typed.reference) == (usual.start, usual.target, usual.reference)
    assert typed.scene.parts.tobytes() == usual.scene.parts.tobytes()
    assert typed.instruction != usual.instruction and plans[0].fingerprint != plans[1].fingerprint
    assert (typed.factors, usual.factors) == ({"typed wording": True}, {})


def test_only_test_is_typed():
    usual, typed = (make_episode(load_scenario(name), 0, "train") for name in ("forward", "forward+typed"))
    assert typed.task == usual.task


def test_typed_sentences_count_in_a_fingerprint_only_where_they_are_drawn():
    def fingerprint(share, **more):
        wording = dict.fromkeys(("train", "val", "test"), ("go to the {target}",)) | more
        stage = {"task": "one_of", "stages": [{"task": "navigate", "wording": wording}]}
        return Scenario.model_validate({"typed": share, "stages": [stage]}).fingerprint

    assert fingerprint(0) == fingerprint(0, typed=["goto {target}"])
    assert fingerprint(0.5) != fingerprint(0.5, typed=["goto {target}"])


def test_a_served_expert_finds_a_typed_episode():
    for seed in range(6):
        episode = make_episode(load_scenario("translate+typed"), seed)
        assert read_episode(episode_message(episode)).task == episode.task


def test_a_misspelt_name_points_to_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'orbit'"):
        load_scenario("orbt+typed")
