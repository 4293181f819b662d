"""What stands beside a score, in the terminal and in the run's files."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from flyproof.cli.run_output import print_run
from flyproof.runners.records import EpisodeSettings
from flyproof.runners.records.junit import run_junit
from flyproof.runners.records.result import ENDINGS
from flyproof.scenarios.flight import Ending

STOP_AT_ONCE = """
from flyproof.agents import Agent, AgentCard, Stop


class StopAtOnce(Agent):
    card = AgentCard(image_size=(32, 32))

    def act(self, observation):
        return Stop()
"""
QUICKLY = ["--workers", 0, "--video", "none"]


@pytest.fixture
def stopper(tmp_path):
    (tmp_path / "policy.py").write_text(STOP_AT_ONCE)
    return f"{tmp_path / 'policy.py'}:StopAtOnce"


@pytest.mark.parametrize("latency", [0, 1])
def test_a_policy_that_stops_at_its_first_call_is_named(flyproof, stopper, tmp_path, latency):
    options = ["--scenario", "route", "--episodes", 3, "--latency", latency, "--out", tmp_path / "run"]
    done = flyproof("run", "--agent", stopper, *options, *QUICKLY)
    assert (done.code, "0/3 = 0.0%" in done.out) == (0, True)
    assert "stops at its first call, before it flies anything, in 3 of 3 episodes" in done.out
    assert len(re.findall(r"^failed .* s: the policy stopped at its first call\)$", done.out, re.MULTILINE)) == 3
    assert "stops at its first call" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert (summary["stopped_at_first_call"], summary["endings"]) == (3, {"stopped": 3})


def test_a_later_stop_is_only_an_ending(fake_run, capsys):
    run = fake_run("run", "PFFFE", ending="stopped", duration=4.0, execution={"flown": 1, "missed": 1})
    passed, first, second, third, error = run.results
    others = [second.model_copy(update={"ending": "time_limit"}), third.model_copy(update={"ending": "out_of_power"})]
    print_run(replace(run, results=(passed, first, *others, error.model_copy(update={"ending": None}))))
    out = capsys.readouterr().out
    assert "first call" not in out
    assert "failed orbit-0002: orbit: coverage: orbit: coverage (ended at 4.0 s: time ran out)\n" in out
    assert "Endings           the policy stopped (2), out of power (1), time ran out (1)\n" in out


def test_every_ending_has_its_words():
    assert set(ENDINGS) >= set(Ending)


def test_one_scene_is_one_piece_of_evidence_and_its_conditions_stand_beside_it(flyproof, stopper, tmp_path):
    options = ["--scenario", "rotate", "--episodes", 1, "--pairs", "--disturb", "wind=0,1,2", "--vehicle", "palm"]
    done = flyproof("run", "--agent", stopper, *options, "--instruction", "Spin", "--out", tmp_path / "r", *QUICKLY)
    page = (tmp_path / "r/report.html").read_text(encoding="utf-8").replace("&#34;", '"')
    for text in (done.out, page):
        assert "0/6 = 0.0% (0.0% to 79.3%)" in text and "too narrow" not in text
        assert 'vehicle palm, instruction "Spin", disturbance wind=0,1,2' in text
    assert "95% interval over 1 scene\n" in done.out
    assert "Both of a pair    0/3 = 0.0% (0.0% to 79.3%)" in done.out


def test_a_scenarios_own_disturbance_and_a_suites_vehicle_are_shown_too(flyproof, fake_run, tmp_path):
    settings = EpisodeSettings(scenarios={}, vehicle={"name": "palm"})
    run = fake_run("run", "PF", disturbed={"gusts": 1.0}, info={"episode_settings": settings})
    assert run.conditions.endswith("vehicle palm, instruction as generated, disturbance gusts=1")
    assert run.conditions in flyproof("baseline", run.path, tmp_path / "baseline.json").out
    assert flyproof("compare", tmp_path / "baseline.json", run.path).out.count(run.conditions) == 2
    mixed = replace(run, results=(run.results[0], run.results[1].model_copy(update={"disturbed": {}})))
    assert mixed.disturbance == "gusts=1 in 1 of 2 episodes"


def test_every_junit_case_has_a_time(flyproof, fake_run, tmp_path):
    run = fake_run("run", "PF-", duration=2.5)
    root = ElementTree.fromstring(run_junit(run))
    assert [case.get("time") for case in root.iter("testcase")] == ["2.500", "2.500", "0.000"]
    assert root.get("time") == root.find("testsuite").get("time") == "5.000"
    flyproof("compare", run.path, run.path, "--junit", tmp_path / "gate.xml")
    assert [float(case.get("time")) for case in ElementTree.parse(tmp_path / "gate.xml").iter("testcase")] == [
        5,
        0,
        0,
        0,
    ]
