import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from flyproof.runners import compare, evaluate
from flyproof.runners.records import Limits


@pytest.mark.parametrize(
    ("before", "now", "code", "words"),
    [
        ("PPPF", "PPPF", 0, "No verdict changed"),
        ("PPFF", "PPPF", 0, "No verdict got worse"),
        ("P" * 20, "F" * 6 + "P" * 14, 1, "from 100.0% to 70.0%"),
        ("P" * 20, "F" * 3 + "P" * 17, 3, "episodes on each side would settle it"),
        ("F" * 12, "C" * 12, 1, "collisions: from 0.0% to 100.0%"),
        ("F" * 12, "N" * 12, 1, "close calls: from 0.0% to 100.0%"),
        ("F" * 12, "C" + "F" * 11, 3, "collisions"),
        ("PPPP", "PPPE", 2, "no verdict for 1"),
        ("PPPE", "PPPP", 2, "no verdict for 1"),
        ("PPPP", "PPP-", 2, "3 of its 4"),
        ("PPPP", "PPP", 2, "lacks 1 of the baseline's 4 episodes: orbit-0003"),
    ],
)
def test_the_exit_code_and_junit_follow_the_verdict(flyproof, fake_run, tmp_path, before, now, code, words):
    junit = tmp_path / "new/gate.xml"
    done = flyproof("compare", fake_run("a", before).path, fake_run("b", now).path, "--junit", junit)
    assert (done.code, words in done.out) == (code, True), done.out
    root = ElementTree.parse(junit).getroot()
    assert (root.get("failures") == root.get("errors") == "0") == (code == 0)


def test_one_scenario_that_breaks_is_not_hidden_by_another_that_improves(fake_run):
    before = fake_run("a", {"orbit": "P" * 12, "land": "F" * 14})
    comparison = compare(before, fake_run("b", {"orbit": "F" * 12, "land": "P" * 14}))
    assert comparison.verdict == "regression"
    assert comparison.overall.drop < 0
    assert [test.verdict for test in comparison.scenarios] == ["regression", "pass"]


def test_one_scene_that_fails_at_every_step_of_a_sweep_is_one_piece_of_evidence(fake_run):
    def as_sweep(run):
        return replace(run, results=tuple(each.model_copy(update={"seed": each.seed // 6}) for each in run.results))

    before, now = fake_run("a", "P" * 30), fake_run("b", "F" * 6 + "P" * 24)
    assert compare(before, now).verdict == "regression"
    swept = compare(as_sweep(before), as_sweep(now))
    assert (swept.verdict, swept.overall.p_value) == ("inconclusive", 0.5)
    assert "1 of 5 scenes broken" in swept.reasons[0]


def test_the_tolerance_is_in_points_and_does_not_excuse_collisions(fake_run):
    before = fake_run("a", "P" * 40)
    assert compare(before, fake_run("b", "F" * 10 + "P" * 30), tolerance=50).verdict == "pass"
    assert compare(before, fake_run("c", "C" * 10 + "P" * 30), tolerance=50).verdict == "regression"


@pytest.mark.parametrize("name", ["suite", "checks", "simulator"])
def test_other_fingerprints_never_pass(fake_run, name):
    comparison = compare(fake_run("a", "PP"), fake_run("b", "PP", fingerprints={name: "other"}))
    assert comparison.verdict == "not comparable"
    assert f"The {name} fingerprints" in comparison.reasons[0]


def test_new_weights_are_what_the_gate_is_for_but_a_shard_is_not_a_run(fake_run):
    assert compare(fake_run("a", "PP"), fake_run("b", "PP", fingerprints={"weights": "new"})).verdict == "pass"
    shard = fake_run("c", "PP", info={"shard": (1, 2)})
    assert compare(shard, shard).verdict == "not comparable"


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [
        ({"min_success": 0.7, "max_collision_rate": 0.1, "max_close_call_rate": 0.1}, "pass"),
        ({"min_success": 0.71}, "regression"),
        ({"max_collision_rate": 0.0}, "regression"),
        ({"max_close_call_rate": 0.09}, "regression"),
    ],
)
def test_hard_limits_hold_even_when_nothing_changed(fake_run, limits, verdict):
    plain, limited = fake_run("a", "PPPPPPPFCN"), fake_run("b", "PPPPPPPFCN", info={"limits": Limits(**limits)})
    assert compare(plain, limited).verdict == compare(limited, plain).verdict == verdict


def test_a_baseline_file_stands_for_its_run(flyproof, fake_run, tmp_path):
    run, file = fake_run("a", {"orbit": "PPPPPPFC", "land": "PN"}), tmp_path / "results/baseline.json"
    assert flyproof("baseline", run.path, file).code == flyproof("baseline", run.path, file).code == 0
    worse = fake_run("b", {"orbit": "FFFFFCFC", "land": "PP"})
    assert compare(file, worse).tests == compare(run, worse).tests
    # As an editor on Windows saves it; and then with a line lost in a merge.
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert compare(file, run).verdict == "pass"
    file.write_bytes(b"".join(line for line in file.read_bytes().splitlines(True) if b"orbit-0003" not in line))
    assert compare(file, file).verdict == "not comparable"


def test_a_baseline_is_of_a_whole_run_and_replaces_only_a_baseline(flyproof, fake_run, tmp_path):
    for letters in ("PE", "P-"):
        done = flyproof("baseline", fake_run(letters, letters).path, tmp_path / "baseline.json")
        assert (done.code, "only 1 of its 2" in done.err) == (2, True)
    run = fake_run("whole", "PP")
    assert flyproof("baseline", run.path, run.path / "run.json").code == 2
    assert "kind" not in json.loads((run.path / "run.json").read_text())


def test_agreement_across_back_ends_is_shown_and_never_passes(flyproof, fake_run):
    bullet = fake_run("a", "PPPF").path
    airsim = fake_run("b", "PPFF", fingerprints={"simulator": "airsim-v1"}).path
    done = flyproof("compare", bullet, airsim, "--across-backends")
    assert (done.code, "3/4 = 75.0%" in done.out, "orbit-0002" in done.out) == (2, True, True)
    assert flyproof("compare", bullet, bullet, "--across-backends").code == 2
    other = fake_run("c", "PPPF", fingerprints={"weights": "new"})
    assert not compare(bullet, other, across_backends=True).agreement


def test_hostile_text_stays_text(flyproof, fake_run, tmp_path):
    words = """=SUM(A1) | <script>alert("x")</script> [go](http://example.test) **now** `x` [/bold] &amp;"""
    worse = fake_run("b <i>", "FFFFFF", instruction=words, reason=f"{words}\n# heading \x1b[2J")
    markdown, junit = tmp_path / "gate.md", tmp_path / "gate.xml"
    done = flyproof("compare", fake_run("a", "PPPPPP").path, worse.path, "--markdown", markdown, "--junit", junit)
    assert (done.code, words in done.out, "\x1b" in done.out) == (1, True, False)
    page = ElementTree.fromstring(
        f"<p>{MarkdownIt().enable('table').render(markdown.read_text().replace(chr(27), ''))}</p>"
    )
    assert not {element.tag for element in page.iter()} & {"script", "a", "code", "i", "h1"}
    assert words in [cell.text for cell in page.iter("td")]
    assert "b <i>" in ElementTree.parse(junit).find(".//failure").text


def test_an_agent_with_its_turn_direction_flipped_is_caught(flyproof, stand_in, tmp_path):
    good = evaluate("expert", "rotate", episodes=6, video="none", workers=0, out=tmp_path / "good")
    flipped = evaluate(stand_in("Flipped"), "rotate", episodes=6, video="none", workers=0, out=tmp_path / "flipped")
    assert flyproof("baseline", good.path, tmp_path / "baseline.json").code == 0
    assert flyproof("compare", tmp_path / "baseline.json", good.path).code == 0
    done = flyproof("compare", tmp_path / "baseline.json", flipped.path, "--html", tmp_path / "gate.html")
    assert (done.code, "REGRESSION" in done.out, "turn: " in done.out) == (1, True, True)
    assert "rotate-0005" in (tmp_path / "gate.html").read_text(encoding="utf-8")
