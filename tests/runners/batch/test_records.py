import json
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import binomtest

from flyproof.core.errors import InputError
from flyproof.core.storage import write_folder
from flyproof.runners.batch.output import choose_videos
from flyproof.runners.options import RunArguments
from flyproof.runners.records import EpisodeResult, read_run, summarise
from flyproof.runners.records.junit import run_junit
from flyproof.runners.records.rates import Rate, wilson_interval
from flyproof.runners.report import write_report
from flyproof.scenarios.checks import judge


def result(seed, outcome, scenario="orbit", **fields):
    key = {"id": f"{scenario}-{seed}", "scenario": scenario, "source": scenario, "split": "test", "seed": seed}
    return EpisodeResult(**key, outcome=outcome, **fields)


@pytest.mark.parametrize(("count", "total"), [(0, 20), (17, 20), (20, 20), (81, 263)])
def test_wilson_ends_are_where_the_score_test_just_rejects(count, total):
    low, high = wilson_interval(count / total, total)
    assert low < high
    for end in (low, high):
        assert (count / total - end) ** 2 == pytest.approx(1.959964**2 * end * (1 - end) / total, abs=1e-8)


def test_an_interval_is_that_of_the_scenes():
    steps = [{"opposite": side, "disturbance": {"wind": wind}} for side in (False, True) for wind in (0, 3)]
    outcomes = ["passed"] * 7 + ["failed"] * 3
    results = [
        result(seed, outcome, endpoint_success=outcome == "passed", **step)
        for seed, outcome in enumerate(outcomes)
        for step in steps
    ]
    summary, of_scenes = summarise(results, 40), pytest.approx(binomtest(7, 10).proportion_ci(method="wilson"))
    assert (summary.passed, summary.scenes) == (28, 10)
    for interval in (summary.interval, summary.endpoint_interval, summary.pairs.interval):
        assert interval == of_scenes
    assert summary.by_scenario["orbit"].interval == of_scenes


@pytest.mark.parametrize("sizes", [[6] * 20, [1] * 30 + [12] * 10])
def test_intervals_cover_the_true_rate_when_a_scenes_episodes_go_together(sizes):
    scenes = np.repeat(np.arange(len(sizes)), sizes)
    draws = np.random.default_rng(0).random((1000, len(sizes))) < 0.7
    intervals = np.array([Rate.of(draw[scenes].tolist(), scenes.tolist()).interval for draw in draws])
    assert np.mean((intervals[:, 0] <= 0.7) & (intervals[:, 1] >= 0.7)) >= 0.93


def test_rates_leave_out_errors_and_the_summary_says_so():
    summary = summarise(
        [
            result(0, "passed", endpoint_success=True, metrics={"spl": 1.0, "recovery": None}, tags=("dim", "far")),
            result(1, "failed", endpoint_success=True, metrics={"spl": 0.5}, cause="never stopped", tags=("far",)),
            result(2, "failed", "land", endpoint_success=False, cause="collision", collision=True, close_call=True),
            result(3, "failed", "land", endpoint_success=False, cause="collision", disturbed={"wind": 3.0}),
            result(4, "error", "land", cause="worker died"),
        ],
        planned=5,
    )
    assert (summary.episodes, summary.passed, summary.failed, summary.errors) == (5, 1, 3, 1)
    assert (summary.success_rate, summary.endpoint_success_rate, summary.endpoint_successes_failing_task) == (
        0.25,
        0.5,
        1,
    )
    assert (summary.partial, summary.incomplete, summary.collisions, summary.close_calls) == (False, True, 1, 1)
    assert list(summary.causes.items()) == [("collision", 2), ("never stopped", 1)]
    assert summary.metrics == {"spl": 0.75}
    assert {name: tally.success_rate for name, tally in summary.by_scenario.items()} == {"orbit": 0.5, "land": 0.0}
    assert {name: tally.episodes for name, tally in summary.by_tag.items()} == {"dim": 1, "far": 2}
    assert {name: tally.episodes for name, tally in summary.by_disturbance.items()} == {"none": 4, "wind=3": 1}


def test_a_policy_that_ignores_the_words_gets_no_pair():
    outcomes = [("passed", "failed"), ("failed", "passed"), ("passed", "passed"), ("passed", "error")]
    results = [result(seed, pair[side], opposite=bool(side)) for seed, pair in enumerate(outcomes) for side in (0, 1)]
    windy = result(0, "passed", disturbance={"wind": 3})  # the same seed in other weather is no partner
    pairs = summarise([*results, windy], 9).pairs
    assert (pairs.count, pairs.total) == (1, 3)


def test_an_empty_run_has_no_rate():
    summary = json.loads(summarise([], 4).encode())
    assert (summary["success_rate"], summary["interval"], summary["partial"]) == (None, None, True)


def test_the_record_alone_gives_the_same_verdict(calm):
    for flown in calm.run.results:
        record = calm.run.record(flown.id)
        verdict = judge(record.flight, record.task)
        assert [(each.name, each.value) for each in verdict.conditions] == [
            (each.name, each.value) for each in flown.conditions
        ]
        assert record.scene.objects[record.setup.target].name == record.task.stages[0].name
        assert record.reference.position[0] == pytest.approx(record.flight.position[0], abs=1e-3)
        assert record.plans[-1]["kind"] == "stop"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 2}', "upgrade Flyproof"),
        (b"[]", "no format version"),
        (b"{", "not valid JSON"),
        (b'{"format": 1}', "arguments"),
    ],
)
def test_a_newer_or_damaged_folder_is_refused_clearly(tmp_path, content, message):
    (tmp_path / "run.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_run(tmp_path)


def test_a_field_from_a_later_release_is_ignored(fake_run):
    path = fake_run("run", "P").path
    file = path / "episodes/orbit-0000/result.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"battery": 0.5}))
    assert read_run(path).summary.passed == 1


def test_a_failed_write_leaves_the_earlier_folder(tmp_path):
    write_folder(tmp_path / "one", {"a": b"old"})
    with pytest.raises(OSError):
        write_folder(tmp_path / "one", {"a": b"new", "no/such/folder": b""})
    assert [path.name for path in tmp_path.iterdir()] == ["one"]
    assert (tmp_path / "one/a").read_bytes() == b"old"


def test_junit_keeps_hostile_text_as_text_and_is_never_green_when_partial(fake_run):
    words = """=cmd|' /C calc'!A0 <script>alert("x")</script> ]]> $(rm -rf ~) \x00"""
    run = fake_run("run", "PFE-", instruction=words)
    root = ElementTree.fromstring(run_junit(run))
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("4", "1", "2")
    assert root.find(".//script") is None
    assert words[:-1] in root.find(".//failure").text
    reworded = run.info.model_copy(update={"arguments": run.info.arguments.model_copy(update={"instruction": words})})
    assert shlex.split(reworded.command_for(run.results[0]))[-2:] == ["--instruction", words]


def test_the_sample_of_videos_is_capped_and_shows_every_scenario_and_cause():
    results = [result(seed, "failed", cause="never stopped") for seed in range(100)]
    results += [
        result(100, "failed", cause="collision"),
        result(0, "failed", "land", cause="collision"),
        result(1, "error", "land"),
    ]
    results += [result(seed, "passed", name) for name in ("orbit", "land") for seed in range(200, 210)]
    chosen = {each.id for each in choose_videos(results, "sample")}
    assert len(chosen) == 30 + 3 + 3
    assert {"orbit-100", "land-0", "orbit-200", "land-202"} <= chosen
    assert [len(choose_videos(results, choice)) for choice in ("all", "failures", "none")] == [122, 102, 0]


@pytest.mark.parametrize("episode", ["", "..", "../thesis", "/thesis", "C:thesis", "a\\b"])
def test_an_episodes_id_is_never_a_path(fake_run, episode):
    file = fake_run("a", "P").path / "run.json"
    file.write_text(file.read_text().replace('"orbit-0000"', json.dumps(episode)))
    with pytest.raises(InputError, match=r"episodes\.0\.id"):
        read_run(file.parent)


def test_a_report_of_episodes_flown_again_says_which(fake_run):
    run = fake_run("a", "F", info={"arguments": RunArguments(agent="mine", again="monday")})
    assert "<h1>mine on episodes of monday</h1>" in write_report(run.path).read_text(encoding="utf-8")
