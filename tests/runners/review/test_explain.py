"""`flyproof explain`: its statistics on made-up outcomes, and its measurements on real episodes."""

import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from flyproof.agents.baselines import Expert
from flyproof.agents.plans import Stop
from flyproof.cli.main import main
from flyproof.runners import evaluate
from flyproof.runners.explain import explain
from flyproof.runners.explain.circumstances import CIRCUMSTANCES, Circumstances, aisle_width, read_circumstances
from flyproof.runners.explain.explanation import explain_results
from flyproof.runners.explain.mistakes import Mistake, mistake_of
from flyproof.runners.records import EpisodeRecord, EpisodeResult
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.world import build_warehouse

COLORS = ("red", "blue", "green", "purple", "white")


def made_up(fails, scenes=150, copies=2, seed=0, scenarios=("navigate",)):
    """`fails(result, circumstances, luck)` decides each outcome. The copies of a scene share their luck."""
    rng, results, facts = np.random.default_rng(seed), [], []
    for scene in range(scenes):
        color, luck = str(rng.choice(COLORS)), rng.random()
        word = "violet" if color == "purple" and rng.random() < 0.4 else color
        measured = Circumstances(
            colors=(color,), range=rng.uniform(3, 9), bearing_deg=rng.uniform(-40, 40), light=rng.uniform(0.7, 1.3)
        )
        name = scenarios[scene % len(scenarios)]
        words = f"{name} {' '.join(rng.choice(list('abcdefghijklmnopqrst'), 3))} the {word} drum"
        for copy in range(copies):
            key = {"id": f"{scene}-{copy}", "scenario": name, "source": name, "split": "val", "seed": scene}
            result = EpisodeResult(**key, outcome="passed", instruction=words, disturbance={"wind": 3 * copy})
            results.append(result.model_copy(update={"outcome": "failed"} if fails(result, measured, luck) else {}))
            facts.append(measured)
    return results, facts


def found(*episodes):
    return [(finding.dimension, finding.value) for finding in explain_results(*episodes).findings]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (lambda result, facts: "violet" in result.instruction, ("word", "violet")),
        (lambda result, facts: facts.colors == ("purple",), ("colour", "purple")),
        (lambda result, facts: result.disturbance["wind"] > 0, ("disturbance", "above 2")),
    ],
)
def test_one_fault_gives_one_finding(fault, expected):
    assert found(*made_up(lambda result, facts, luck: fault(result, facts) or luck < 0.1)) == [expected]


def test_a_limit_is_found_where_it_is_and_a_second_fault_after_it():
    first, second = explain_results(*made_up(lambda _, facts, luck: facts.range > 7 or facts.light < 0.8)).findings
    assert (first.dimension, first.above, first.below) == ("range", pytest.approx(7, abs=0.1), None)
    assert (second.dimension, second.below) == ("light", pytest.approx(0.8, abs=0.02))
    assert (second.failed.rate, second.elsewhere.rate) == (1, 0)
    assert not set(first.episodes) & set(second.episodes)


def test_a_hard_scenario_is_not_blamed_on_its_words():
    def fails(result, facts, luck):
        return luck < (0.7 if result.scenario == "orbit" else 0.05)

    assert found(*made_up(fails, scenarios=("orbit", "land", "navigate"))) == [("scenario", "orbit")]


def test_a_fault_comes_before_the_scenario_that_it_makes_hard():
    results, facts = made_up(lambda *_: False, scenarios=("far", "near"))
    facts = [
        each.model_copy(update={"range": each.range + 4 * (one.scenario == "far")})
        for one, each in zip(results, facts, strict=True)
    ]
    outcomes = ({"outcome": "failed" if each.range > 8 else "passed"} for each in facts)
    results = [one.model_copy(update=outcome) for one, outcome in zip(results, outcomes, strict=True)]
    assert [dimension for dimension, _ in found(results, facts)] == ["range"]


def test_more_episodes_of_the_same_scenes_are_no_more_evidence():
    def fails(result, facts, luck):
        return luck < (0.8 if facts.colors == ("red",) else 0.1)

    once, often = (explain_results(*made_up(fails, scenes=100, copies=copies)).findings[0] for copies in (1, 6))
    assert often.failed.total == 6 * once.failed.total
    assert often.failed.interval == pytest.approx(once.failed.interval)
    trials = (made_up(lambda result, facts, luck: luck < 0.3, scenes=25, copies=6, seed=seed) for seed in range(20))
    assert sum(bool(found(*episodes)) for episodes in trials) <= 2


@pytest.mark.parametrize("outcome", ["passed", "failed", "error", None])
def test_a_run_with_nothing_to_contrast_has_no_findings(outcome, make_run):
    explanation = explain(make_run("run", [outcome and {"outcome": outcome}] * 5))
    assert explanation.findings == ()
    assert {"passed": "No episode failed", "failed": "Every"}.get(outcome, "has a verdict") in explanation.conclusion


def test_the_command_prints_text_or_json(make_run, capsys):
    good, bad = {"outcome": "passed", "instruction": "Go."}, {"outcome": "failed", "instruction": "Geh, Ärger!"}
    run = make_run("run", [good] * 20 + [bad | {"cause": "\x1b[2Jhit"}] * 10 + [None])
    for options in ([], ["--json"]):
        with pytest.raises(SystemExit, match="0"):
            main(["explain", str(run), *options])
    text, _, printed = capsys.readouterr().out.partition("{")
    assert '1. word: it fails when the instruction says "geh"' in text and '"ärger"' in text and "\x1b" not in text
    assert "Only 30 of the run's 31 episodes" in text
    (finding,) = json.loads("{" + printed)["findings"]
    assert finding["episodes"] == [f"episode-{number}" for number in range(20, 30)]
    assert finding["failed"]["interval"] == pytest.approx([0.7225, 1], abs=1e-4)


def test_a_run_of_release_0_2_is_measured_and_left_as_it_was(tmp_path):
    stored = shutil.copytree(Path(__file__).parents[2] / "formats/run-1", tmp_path / "run")
    before = sorted(stored.rglob("*"))
    explanation = explain(stored)
    assert (explanation.failed.count, explanation.notes) == (1, ())
    assert 0.96 <= read_circumstances(EpisodeRecord(stored / "episodes/vertical-val-0000")).light <= 1.3
    assert sorted(stored.rglob("*")) == before


class Confused(Expert):
    """Flies the opposite instruction, which names a look-alike."""

    def _reference_of(self, episode):
        return make_episode(load_scenario(episode.scenario), episode.seed, episode.split, opposite=True).reference


@pytest.fixture(scope="module")
def confused(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confused") / "run"
    return evaluate(Confused, "navigate", episodes=4, split="val", video="none", workers=0, out=folder)


def test_wrong_colour_is_told_from_wrong_kind(confused):
    expected = {}
    for result in confused.results:
        record = confused.record(result.id)
        asked, went = record.task.stages[0].name.split(), result.cause_subject.split()
        expected.setdefault("wrong kind" if asked[0] == went[0] else "wrong colour", []).append(result.id)
    assert len(expected) == 2
    assert {name: list(ids) for name, ids in explain(confused).mistakes.items()} == expected


def test_a_flight_that_did_no_deed_is_classed_by_where_it_went(confused):
    record = confused.record(confused.results[0].id)
    undone = record.result.model_copy(update={"cause": "reach: distance", "cause_subject": None})
    wrong = read_circumstances(record).mistake

    def classed(flight, result=undone):
        return mistake_of(result, record.task, record.scene, flight, record.reference)

    assert classed(record.flight) == wrong
    assert classed(record.reference) == Mistake.FLOWN
    assert (
        classed(replace(record.flight, position=record.flight.position[:1] + 0 * record.flight.position))
        == Mistake.NONE
    )
    unnamed = record.result.model_copy(update={"instruction": "Go to the nearest one."})
    assert classed(record.flight, unnamed) == (Mistake.TWIN if wrong == Mistake.COLOR else Mistake.KIND)


def test_what_is_stored_is_what_the_record_gives_and_damage_costs_one_episode(confused, tmp_path):
    run = shutil.copytree(confused.path, tmp_path / "run")
    record = EpisodeRecord(run / "episodes" / confused.results[0].id)
    stored = read_circumstances(record)
    (x, y, _, yaw), (to_x, to_y) = record.setup.start, record.task.stages[0].center[:2]
    assert stored.range == pytest.approx(math.hypot(to_x - x, to_y - y), abs=0.01)
    left = -math.sin(yaw) * (to_x - x) + math.cos(yaw) * (to_y - y)
    assert math.sin(math.radians(stored.bearing_deg)) == pytest.approx(left / stored.range, abs=0.01)
    (record.path / CIRCUMSTANCES).write_text("{")
    assert read_circumstances(record) == stored
    (record.path / "scene.npz").write_bytes(b"")
    faults = []
    assert "The scenes of 1 episodes" in explain(run, faults.append).notes[0]
    assert len(faults) == 1 and "scene.npz" in faults[0]


def test_an_aisle_is_as_wide_as_the_floor_plan_says():
    hall = build_warehouse(np.random.default_rng(3))
    aisle, scene = hall.layout.aisles[1], hall.build()
    assert aisle_width(scene, np.linspace(aisle.entry, aisle.end)) == pytest.approx(aisle.width, abs=0.15)
    assert aisle_width(scene, np.zeros((1, 2))) is None


class Faulty(Expert):
    """Gives up at once where `fault` holds, and in a tenth of all other scenes."""

    def reveal(self, episode, true_pose):
        super().reveal(episode, true_pose)
        target = episode.scene.objects[episode.target]
        x, y, _, yaw = episode.start
        way = complex(target.position[0] - x, target.position[1] - y) * np.exp(-1j * yaw)
        self.gives_up = self.fault(episode, target, way) or np.random.default_rng(episode.seed).random() < 0.1

    def act(self, observation):
        return Stop() if self.gives_up else super().act(observation)


PLANTED = {
    "word": lambda episode, target, way: "violet" in episode.instruction,
    "colour": lambda episode, target, way: target.traits["color"] == "purple",
    "range": lambda episode, target, way: abs(way) > 7,
    "bearing": lambda episode, target, way: np.angle(way) < math.radians(-25),
    "light": lambda episode, target, way: episode.scene.light.ambient + episode.scene.light.key < 1.05,
}


@pytest.mark.heavy
@pytest.mark.parametrize("dimension", PLANTED)
def test_a_planted_fault_is_ranked_first_from_300_episodes(dimension, tmp_path):
    """With `-m heavy -s`, this and the next print the figures of docs/reference/explain.md."""
    policy = type("Planted", (Faulty,), {"fault": staticmethod(PLANTED[dimension])})
    globals()["Planted"] = policy
    run = evaluate(policy, "navigate", episodes=300, split="val", video="none", workers=0, out=tmp_path / "run")
    findings = explain(run).findings
    for finding in findings:
        print(f"\n{dimension}: {finding.description}: {finding.failed}, elsewhere {finding.elsewhere}")
    assert findings[0].dimension == dimension


@pytest.mark.heavy
def test_random_failure_is_seldom_explained(tmp_path):
    """The outcomes of one real run are drawn again and again, on the open floor and among the racks."""
    names = ("navigate", "orbit", "land", "crossing", "locate")
    (suite := tmp_path / "suite.yaml").write_text(json.dumps({"entries": names}))
    options = {"episodes": 30, "pairs": True, "split": "val", "video": "none", "workers": 0}
    quitter = type("Quits", (Expert,), {"act": lambda self, observation: Stop()})
    globals()["Quits"] = quitter
    run = evaluate(quitter, suite=str(suite), out=tmp_path / "run", **options)
    facts, rng, trials = (
        [read_circumstances(run.record(each.id)) for each in run.results],
        np.random.default_rng(0),
        100,
    )
    for rate in (0.05, 0.3):
        for together in (1, 2):
            alarms = 0
            for _ in range(trials):
                fails = np.repeat(rng.random(300 // together) < rate, together)
                outcomes = ({"outcome": "failed" if each else "passed"} for each in fails)
                results = [each.model_copy(update=new) for each, new in zip(run.results, outcomes, strict=True)]
                alarms += bool(found(results, facts))
            print(f"\nFailing {rate:.0%}, {together} at a time: a finding in {alarms} of {trials} trials")
            assert alarms <= 0.05 * trials
