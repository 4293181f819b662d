"""Scenario and suite files as users write them, and `flyproof preview`."""

import pickle
import re
from collections import Counter
from pathlib import Path

import pytest

from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_episode, scenario_names
from flyproof.scenarios.suite import load_suite, suite_names

PAGES = [Path(__file__).parents[3] / f"docs/reference/{name}.md" for name in ("scenarios", "warehouse-500")]
MANUAL = "".join(page.read_text(encoding="utf-8") for page in PAGES)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="mine.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def exit_code(*arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return ended.value.code


def test_preview_says_when_a_task_cannot_be_flown(saved, tmp_path, capsys):
    hurried = saved("stages: [{task: orbit}]\ntime_limit: 4")
    assert exit_code("preview", hurried, "--episodes", 1, "--out", tmp_path / "sheet.png") == 1
    assert "the expert cannot fly it" in capsys.readouterr().out


def test_a_scenario_with_no_valid_layout_says_why(saved, monkeypatch):
    monkeypatch.setattr("flyproof.scenarios.tasks.episodes.ATTEMPTS", 20)
    with pytest.raises(InputError, match=r"cannot be flown.*did not fit in the start view at 40 to 50 m"):
        make_episode(load_scenario(saved("stages: [{task: orbit, distance: [40, 50]}]")), 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stages: [{task: orbit, kinds: [drumm]}]", "Did you mean 'drum'"),
        ("stages: [{task: orbit, colors: [gren]}]", "Did you mean 'green'"),
        ("stages: [{task: orbit, distance: [5, 2]}]", "lower end first"),
        ("stages: [{task: orbitt}]", "orbitt"),
        ("stages: [{task: orbit, wording: 'circle the {target}'}]", "must have {direction}"),
        ("stages: [{task: orbit, wording: 'circle the {target} ({direction}|)'}]", "must have {direction}"),
        ("stages: [{task: orbit, degrees: 180, wording: 'circle the {target} {direction}'}]", "must have {degrees}"),
        ("stages: [{task: land, wording: 'land on the {targt}'}]", "Did you mean 'target'"),
        ("stages: [{task: forward, metres: null}]", "give metres"),
        ("stages: [{task: land}, {task: orbit}]", "must be the last stage"),
        ("stages: [{task: orbit}, {task: forward}]", "forward cannot come after orbit"),
        ("stages: [{task: orbit}, {task: precise}]", "only from the start"),
        ("stages: [{task: follow, pace: [0.5, 100]}]", "pace"),
        ("stages: [{task: land, wording: '" + "(" * 400 + "{target}" + ")" * 400 + "'}]", "at most 20 deep"),
        ("objects: {x: {nouns: ['{x}'], parts: [{shape: sphere, size: [1]}]}}\nstages: [{task: orbit}]", "have a slot"),
        ("stages: [{task: past}]", "cannot be the last stage"),
        ("stages: [{task: corner}, {task: land}]", "land cannot come after corner"),
        ("objects: {x: {parts: [{shape: box, size: [1]}]}}\nstages: [{task: orbit}]", "length, width, height"),
    ],
)
def test_a_wrong_scenario_file_is_refused(text, message, saved):
    with pytest.raises(InputError, match=f"(?s)mine.yaml.*{re.escape(message)}"):
        load_scenario(saved(text))


@pytest.mark.parametrize(
    "stages",
    [
        "[{task: forward}, {task: rotate}, {task: vertical}]",
        "[{task: navigate, kinds: [drum], colors: [blue]}, {task: orbit, kinds: [drum], colors: [blue]}]",
        "[{task: traverse, kinds: [hoop]}, {task: rotate}]",
        "[{task: land, kinds: [crate]}]",
        "[{task: past}, {task: arrive}]",
        "[{task: orbit, radius: 1.5}]",
        "[{task: orbit, degrees: 180, height: [2, 3]}]",
    ],
)
def test_other_stages_can_be_flown(stages, saved, pen_for):
    episode = make_episode(load_scenario(saved(f"stages: {stages}")), 0)
    assert judge(pen_for(episode).reference().flight(), episode.task).passed


@pytest.mark.parametrize("replaces", [False, True])
def test_a_check_of_ones_own_joins_the_stages_or_takes_its_place(saved, replaces):
    check = "{use: 'mine:near', settings: {metres: 2}}"
    scenario = load_scenario(saved(f"stages: [{{task: navigate, check: {check}, replace_check: {replaces}}}]"))
    episode = make_episode(scenario, 0)
    *shipped, own = (*episode.task.stages, *episode.task.added_rules)
    assert [stage.check for stage in shipped] == ([] if replaces else ["reach"])
    assert own.use == "mine:near"
    assert own.settings == {"metres": 2, "center": list(episode.scene.objects[episode.target].position[:2])}


def test_the_fingerprint_follows_the_settings_and_not_their_spelling(saved):
    plain = load_scenario(saved("stages: [{task: orbit}]"))
    assert plain.fingerprint == load_scenario(saved("summary: x\nstages:\n- {degrees: 360, task: orbit}")).fingerprint
    assert plain.fingerprint != load_scenario(saved("stages: [{task: orbit, kinds: [drum]}]")).fingerprint
    assert plain.fingerprint == pickle.loads(pickle.dumps(plain)).fingerprint


def test_an_unknown_name_points_to_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'orbit'"):
        load_scenario("orbt")
    with pytest.raises(InputError, match="Did you mean 'smoke'"):
        load_suite("smok")


def test_the_shipped_suites():
    open_floor = ["motion-1000", "motion-typed", "routes", "smoke", "warefly"]
    assert suite_names() == [*open_floor, "warehouse-500", "warehouse-smoke"]
    smoked = [entry.scenario for name in ("smoke", "warehouse-smoke") for entry in load_suite(name).entries]
    assert sorted([*smoked, "double-back"]) == scenario_names()  # users' baselines of `smoke` hold its 44 episodes
    families = Counter()
    for entry in load_suite("motion-1000").entries:
        families[load_scenario(entry.scenario).family] += len(set(entry.episodes()))
    assert len(load_suite("motion-1000").entries) == 18
    assert families == {
        "Basic motion": 100,
        "Object interaction": 650,
        "Spatial navigation": 150,
        "Scene understanding": 100,
    }
    assert all(f"| `{name}` |" in MANUAL for name in (*scenario_names(), *suite_names()))


@pytest.mark.parametrize(
    ("entry", "message"),
    [("count: 1, seeds: [1]", "count or seeds"), ("seeds: [1, 1]", "repeats a seed")],
)
def test_a_wrong_suite_entry_is_refused(entry, message, saved):
    with pytest.raises(InputError, match=message):
        load_suite(saved(f"entries: [{{scenario: orbit, {entry}}}]"))
