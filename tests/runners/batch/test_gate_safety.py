"""What the gate must never pass, and how it says so. gate_samples/ holds pairs that release 0.2.0 passed."""

import gzip
import itertools
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from flyproof.runners import compare, gate
from flyproof.runners.records import Limits

SAMPLES = Path(__file__).parent / "gate_samples"
STEADY = {f"task-{number}": "P" * 40 for number in range(10)}  # enough for the overall rows to pass


@pytest.fixture
def sample(tmp_path):
    def unpack(name):
        paths = [tmp_path / f"{name}-{side}.json" for side in ("base", "cand")]
        for path in paths:
            path.write_bytes(gzip.decompress((SAMPLES / f"{path.name}.gz").read_bytes()))
        return paths

    return unpack


def closing_line(done):
    return done.out.splitlines()[-1]


def test_eight_new_collisions_and_close_calls_in_300_are_a_regression(flyproof, sample):
    done = flyproof("compare", *sample("safe"))
    assert done.code == 1
    assert "collisions rose from 0 to 8 (new in approach-0000" in closing_line(done)
    assert "close calls rose from 0 to 8" in closing_line(done)
    assert "No verdict changed" not in done.out


def test_one_scenario_from_ten_to_none_is_a_regression_while_others_gain(flyproof, sample):
    done = flyproof("compare", *sample("collapse"))
    assert (done.code, "land collapsed from 10/10 to 0/10" in closing_line(done)) == (1, True)


@pytest.mark.parametrize("tolerance", [5, 99])
@pytest.mark.parametrize(
    ("before", "now", "words"),
    [
        ("F", "C", "collisions rose from 0 to 1 (new in orbit-0000)"),
        ("P", "N", "close calls rose from 0 to 1"),
        ("CCFFF", "PPCCC", "collisions rose from 2 to 3"),
        ("CC", "NP", "close calls rose from 0 to 1"),  # fewer collisions buy no close call
    ],
)
def test_a_net_rise_never_passes(fake_run, before, now, words, tolerance):
    rest = "P" * 300
    comparison = compare(fake_run("a", before + rest), fake_run("b", now + rest), tolerance=tolerance)
    assert (comparison.verdict, words in comparison.conclusion) == ("inconclusive", True), comparison.conclusion


def test_one_scene_fixed_at_every_step_of_a_sweep_does_not_pay_for_three_that_now_collide(fake_run):
    def as_sweep(run):
        return replace(run, results=tuple(each.model_copy(update={"seed": each.seed // 6}) for each in run.results))

    before, now = fake_run("a", "C" * 6 + "F" * 594), fake_run("b", "F" * 6 + "CFFFFF" * 3 + "F" * 576)
    assert compare(before, now).verdict == "pass"
    assert compare(as_sweep(before), as_sweep(now)).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("before", "now", "words"),
    [
        ("PPPP", "FFFF", "land collapsed from 4/4 to 0/4"),
        ("P", "F", "land collapsed from 1/1 to 0/1"),
        ("PPPPPPPPPP", "FFFFFPPPPP", "land collapsed from 10/10 to 5/10"),
        ("PPPFFFFFFF", "FFFFFFFFFF", "land collapsed from 3/10 to 0/10"),
        ("P" * 30, "F" * 7 + "P" * 23, "land fell from 30/30 to 23/30"),
    ],
)
def test_a_scenario_that_collapses_never_passes_however_few_its_episodes(fake_run, before, now, words):
    gains = {f"gain-{number}": "F" * 12 for number in range(3)}
    baseline = fake_run("a", STEADY | gains | {"land": before})
    comparison = compare(baseline, fake_run("b", STEADY | dict.fromkeys(gains, "P" * 12) | {"land": now}))
    assert comparison.overall.verdict == "pass"
    assert (comparison.verdict, words in comparison.conclusion) == ("inconclusive", True), comparison.conclusion


def test_a_flip_or_two_in_a_scenario_is_no_collapse(fake_run):
    before = fake_run("a", STEADY | {"land": "PP", "orbit": "P" * 10})
    assert compare(before, fake_run("b", STEADY | {"land": "PF", "orbit": "FF" + "P" * 8})).verdict == "pass"


def test_collisions_that_move_into_one_scenario_do_not_pass(fake_run):
    before = fake_run("a", STEADY | {"land": "FFFF", "orbit": "CCCCC"})
    comparison = compare(before, fake_run("b", STEADY | {"land": "CCCC", "orbit": "PPPPP"}))
    assert comparison.verdict == "inconclusive"
    assert "in land rose from 0 to 4" in comparison.conclusion


@pytest.mark.parametrize(
    ("before", "now", "code"),
    [
        ({"land": "FFF", "orbit": "PP"}, {"land": "CNF", "orbit": "FP"}, 3),
        ({"land": "FFF", "orbit": "CC"}, {"land": "CFF", "orbit": "FP"}, 0),
    ],
)
def test_no_row_is_green_beside_a_new_incident_and_every_count_of_worse_agrees(
    flyproof, fake_run, tmp_path, before, now, code
):
    files = {kind: tmp_path / f"gate.{kind}" for kind in ("markdown", "junit", "html")}
    options = itertools.chain.from_iterable((f"--{kind}", path) for kind, path in files.items())
    done = flyproof("compare", fake_run("a", STEADY | before).path, fake_run("b", STEADY | now).path, *options)
    markdown, html = (files[kind].read_text(encoding="utf-8") for kind in ("markdown", "html"))
    assert (done.code, "land-0000" in closing_line(done)) == (code, True)
    for name in ("task success", "collisions", "land"):
        assert "pass" not in re.search(rf"^{name}  .*", done.out, re.MULTILINE)[0]
        assert "pass" not in re.search(rf"^\| {name} \|.*", markdown, re.MULTILINE)[0]
        assert re.search(rf'<tr class="(\w+)">\s*<td>(<a [^>]*>)?{name}<', html)[1] != "pass"
        (case,) = ElementTree.parse(files["junit"]).iterfind(f".//testcase[@name='{name}']")
        assert case[0].tag in ("failure", "skipped")
    worse = 3 if code else 1
    for text in (done.out, markdown):
        assert re.findall(r"[Ww]orse.{0,4}", text) == [f"worse ({worse})"]
    overview = re.search(r'<div id="overview">.*<div id="episode"', html, re.DOTALL)[0]
    assert re.findall(r"(?i)worse\d*", re.sub(r"<[^>]*>", "", overview)) == [f"Worse{worse}"]


def flown(run, **figures):
    """The run with a flight time and clearance for every episode; `figures` gives other ones by scenario."""

    def timed(result):
        time, clearance = figures.get(result.scenario, (10.0, 0.8))
        return result.model_copy(update={"metrics": {"time": time, "least_clearance": clearance}})

    return replace(run, results=tuple(map(timed, run.results)))


def test_a_policy_that_became_three_times_slower_breaks_the_limit(flyproof, fake_run, tmp_path):
    quick, slow = (fake_run(name, "PPPPF", metrics={"time": time}).path for name, time in (("a", 4.0), ("b", 12.0)))
    baseline = tmp_path / "baseline.json"
    assert flyproof("baseline", quick, baseline).code == 0
    done = flyproof("compare", baseline, slow)
    assert (done.code, "from 4.00 to 12.00 s (3.00 times)" in done.out) == (0, True)
    done = flyproof("compare", baseline, slow, "--max-slowdown", 1.5)
    assert (done.code, "max_slowdown of 1.5 is broken" in closing_line(done)) == (1, True)
    assert flyproof("compare", baseline, slow, "--max-slowdown", 3).code == 0
    assert flyproof("compare", slow, baseline, "--max-slowdown", 1).code == 0


def test_one_scenario_cannot_hide_behind_the_others_in_time_or_clearance(fake_run):
    run = fake_run("a", STEADY | {"land": "P" * 5, "rare": "PP"})
    before, limits = flown(run), {"max_slowdown": 1.5, "max_clearance_drop": 0.2}
    for figures, name in (((30.0, 0.8), "max_slowdown"), ((10.0, 0.1), "max_clearance_drop")):
        comparison = compare(before, flown(run, land=figures), **limits)
        assert [limit.name for limit in comparison.limits if not limit.kept] == [name]
        assert (comparison.verdict, "5 episodes of land" in comparison.conclusion) == ("regression", True)
    assert compare(before, flown(run, land=(14.0, 0.6), rare=(16.0, 0.5)), **limits).verdict == "pass"


def test_a_quick_failure_is_not_speed(fake_run):
    before = flown(fake_run("a", {"land": "PPPP", "orbit": "FFFF"}), orbit=(0.5, 0.0))
    now = flown(fake_run("b", {"land": "PPPP", "orbit": "PPPP"}), orbit=(40.0, 0.8))
    assert compare(before, now, max_slowdown=1.1).verdict == "pass"


def test_a_suites_paired_limit_holds_unless_the_command_gives_another(fake_run):
    before = fake_run("a", "PP", metrics={"time": 4.0}, info={"limits": Limits(max_slowdown=2)})
    slow = fake_run("b", "PP", metrics={"time": 12.0})
    assert [compare(before, slow, max_slowdown=given).verdict for given in (None, 4)] == ["regression", "pass"]


def test_a_limit_that_cannot_be_checked_does_not_pass(flyproof, sample):
    baseline, _ = sample("safe")
    done = flyproof("compare", baseline, baseline, "--max-clearance-drop", 0.1)
    assert (done.code, "holds no flight times" in closing_line(done)) == (2, True)
    for option in (["--max-slowdown", "0.5"], ["--max-slowdown", "nan"], ["--max-clearance-drop", "-1"]):
        done = flyproof("compare", baseline, baseline, *option)
        assert (done.code, option[0] in done.err) == (2, True)


@pytest.mark.parametrize("error", [ZeroDivisionError(), MemoryError(), EOFError(), SystemExit(1), SystemExit("no")])
def test_an_internal_error_does_not_exit_as_a_regression(flyproof, monkeypatch, error):
    def broken(*sides, **options):
        raise error

    monkeypatch.setattr(gate, "compare", broken)
    done = flyproof("compare", "a", "b")
    assert (done.code, "Internal error" in done.err.splitlines()[-1]) == (70, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
def test_nor_does_a_closed_pipe(sample):
    baseline, _ = sample("safe")
    command = [sys.executable, "-c", "from flyproof.cli.main import main; main()", "compare", baseline, baseline]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 141


@pytest.mark.parametrize("content", ["[" * 100_000, '{"format": 1, "marks": ' + "[" * 100_000, "\udcff", ""], ids=len)
def test_a_baseline_that_cannot_be_read_is_bad_input(flyproof, fake_run, tmp_path, content):
    (file := tmp_path / "deep.json").write_bytes(content.encode(errors="surrogateescape"))
    done = flyproof("compare", file, fake_run("a", "P").path)
    assert (done.code, done.err.count("\n"), "deep.json" in done.err) == (2, 1, True)
