"""Comparing two runs on the episodes that they share, and never on episodes that only share an id."""

import json
import shutil
from pathlib import Path

import pytest

from flyproof.runners import compare, evaluate, read_run
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.batch.planning import episode_settings, plan_run
from flyproof.runners.gate import write_baseline
from flyproof.runners.records import AgentInfo, EpisodeResult, Fingerprints, Limits, Run, RunInfo

SCENARIO = "name: {name}\nstages: [{{task: rotate, degrees: [{degrees}]}}]"


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """A run that is planned for real, and whose episodes pass without being flown, but for the seeds in `failing`."""
    monkeypatch.chdir(tmp_path)

    def make(failing=(), **options):
        arguments = make_arguments(agent="mine", **options)
        plan = plan_run(arguments)
        info = RunInfo(
            arguments=arguments,
            agent=AgentInfo(name="mine", executor="queue", latency=0),
            backend="bullet",
            fingerprints=Fingerprints(suite=plan.fingerprint, checks="v1", simulator="bullet-v1", weights="w"),
            episode_settings=episode_settings(plan, arguments.instruction),
            episodes=plan.keys,
        )
        results = (
            EpisodeResult(**dict(key), outcome="failed" if key.seed in failing else "passed") for key in plan.keys
        )
        return Run(tmp_path / "unwritten", info, tuple(results))

    return make


@pytest.fixture
def baseline(planned, tmp_path):
    def write(**options):
        write_baseline(planned(**options), tmp_path / "baseline.json")
        return tmp_path / "baseline.json"

    return write


def test_a_longer_candidate_is_compared_on_the_baselines_episodes(planned, baseline):
    file = baseline(scenario="rotate", episodes=6)
    comparison = compare(file, planned(scenario="rotate", episodes=9, failing=[6, 7, 8]))
    assert (comparison.verdict, comparison.overall.episodes) == ("pass", 6)
    assert "the 6 episodes that both sides share, of 6 in the baseline and 9 in" in comparison.conclusion
    assert compare(file, planned(scenario="rotate", episodes=6, pairs=True, failing=range(6))).verdict == "regression"


@pytest.mark.parametrize(
    ("options", "shared", "words"),
    [
        ({"episodes": 6}, 6, "--episodes is 8 in the baseline and 6 in the candidate"),
        ({"episodes": 8, "seed": 2}, 6, "--seed is not given in the baseline and 2 in the candidate"),
        ({"episodes": 8, "only": ["rotate-0003"]}, 1, "--only is not given in the baseline and rotate-0003 in"),
        ({"episodes": 8, "split": "val"}, 0, "--split is not given in the baseline and val in the candidate"),
        ({"episodes": 8, "disturb": {"wind": [0, 3]}}, 0, "--disturb is not given in the baseline and wind=0,3 in"),
        ({"episodes": 8, "opposite": True}, 0, "--opposite is not given in the baseline and given in"),
        ({"episodes": 9, "vehicle": "palm"}, 0, "--vehicle is default in the baseline and palm in the candidate"),
        ({"episodes": 9, "instruction": "Spin"}, 0, '--instruction is not given in the baseline and "Spin" in'),
    ],
)
def test_what_the_candidate_lacks_never_passes_and_the_setting_is_named(planned, baseline, options, shared, words):
    comparison = compare(baseline(scenario="rotate", episodes=8), planned(scenario="rotate", **options))
    assert (comparison.verdict, len(comparison.pairs)) == ("not comparable", shared)
    assert words in comparison.conclusion
    assert any(remedy in comparison.conclusion for remedy in ("Fly the candidate on all", "Fly both", "Give both"))


def test_a_regression_in_the_shared_episodes_is_still_shown(planned, baseline):
    comparison = compare(baseline(scenario="rotate", episodes=8), planned(range(6), scenario="rotate", episodes=6))
    assert (comparison.verdict, "lacks 2 of the baseline's 8" in comparison.conclusion) == ("regression", True)


def test_a_vehicle_file_that_was_edited_is_named_by_its_setting_and_one_that_moved_is_the_same(planned, baseline):
    Path("mine.yaml").write_text("mass: 0.9")
    file = baseline(scenario="rotate", episodes=2, vehicle="mine.yaml")
    assert compare(file, planned(scenario="rotate", episodes=3, vehicle=Path("mine.yaml").resolve())).verdict == "pass"
    Path("mine.yaml").write_text("mass: 1.0\ncamera: {fov_deg: 70}")
    comparison = compare(file, planned(scenario="rotate", episodes=3, vehicle="mine.yaml"))
    assert (comparison.verdict, comparison.pairs) == ("not comparable", ())
    assert "mass is 0.9 in the baseline and 1.0 in the candidate" in comparison.conclusion
    assert "camera.fov_deg is the default in the baseline and 70.0" in comparison.conclusion


@pytest.mark.parametrize("episodes", [2, 3])
def test_an_edited_scenario_is_left_out_and_the_others_are_compared(planned, baseline, episodes):
    Path("suite.yaml").write_text("entries: [{scenario: spin.yaml, count: 2}, {scenario: forward, count: 2}]")
    Path("spin.yaml").write_text(SCENARIO.format(name="spin", degrees=90))
    file = baseline(suite="suite.yaml")
    Path("spin.yaml").write_text(SCENARIO.format(name="spin", degrees=180))
    comparison = compare(file, planned(suite="suite.yaml", episodes=episodes))
    assert [pair.candidate.id for pair in comparison.pairs] == ["forward-0000", "forward-0001"]
    assert (comparison.verdict, "episodes of spin are not the same" in comparison.conclusion) == (
        "not comparable",
        True,
    )


def test_two_files_of_one_name_that_swap_their_seeds_are_not_the_same_episodes(planned, baseline):
    for degrees in (90, 180):
        Path(f"{degrees}.yaml").write_text(SCENARIO.format(name="spin", degrees=degrees))
    suite = "entries: [{{scenario: 90.yaml, seeds: [{}]}}, {{scenario: 180.yaml, seeds: [{}]}}]"
    Path("suite.yaml").write_text(suite.format("0", "1"))
    file = baseline(suite="suite.yaml")
    Path("suite.yaml").write_text(suite.format("1, 2", "0"))
    assert compare(file, planned(suite="suite.yaml")).pairs == ()


def test_a_baseline_file_that_cannot_show_its_episodes_are_the_same_is_not_compared(planned, baseline):
    file = baseline(scenario="rotate", episodes=2)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"episode_settings": None}))  # as release 0.2 wrote it
    assert compare(file, planned(scenario="rotate", episodes=2)).verdict == "pass"
    comparison = compare(file, planned(scenario="rotate", episodes=3))
    assert (comparison.verdict, comparison.pairs) == ("not comparable", ())
    assert "--episodes is 2 in the baseline and 3 in the candidate" in comparison.conclusion


def test_run_folders_without_settings_are_matched_by_their_recorded_episodes(tmp_path):
    def fly(name, episodes, degrees):
        (scenario := tmp_path / "spin.yaml").write_text(SCENARIO.format(name="spin", degrees=degrees))
        path = evaluate("expert", scenario, episodes=episodes, video="none", workers=0, out=tmp_path / name).path
        info = json.loads((path / "run.json").read_text())
        (path / "run.json").write_text(json.dumps(info | {"episode_settings": None}))
        return read_run(path)

    short, long, edited = fly("short", 1, 90), fly("long", 2, 90), fly("edited", 2, 180)
    assert (compare(short, long).verdict, len(compare(short, long).pairs)) == ("pass", 1)
    assert (compare(long, short).verdict, len(compare(long, short).pairs)) == ("not comparable", 1)
    assert (compare(short, edited).verdict, compare(short, edited).pairs) == ("not comparable", ())
    shutil.copy(edited.path / "episodes/spin-0000/task.yaml", long.path / "episodes/spin-0000")
    assert compare(short, long).pairs == ()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"fingerprints": {"suite": "v2/a"}}, "generator of episodes is v1 in the baseline and v2"),
        ({"fingerprints": {"checks": "v2"}, "info": {"versions": {"flyproof": "9"}}}, "and 9 in the candidate"),
        ({"fingerprints": {"simulator": "airsim-v1"}, "info": {"backend": "airsim"}}, "--backend is bullet in the"),
    ],
)
def test_another_release_or_simulator_is_named(fake_run, changes, words):
    comparison = compare(fake_run("a", "PP"), fake_run("b", "PP", **changes))
    assert (comparison.verdict, comparison.pairs, words in comparison.conclusion) == ("not comparable", (), True)


def test_an_unfinished_candidate_is_not_held_to_a_limit_on_the_whole_but_a_longer_one_is(fake_run):
    before = fake_run("a", "FPPP", info={"limits": Limits(min_success=0.7, max_collision_rate=0)})
    assert compare(before, fake_run("b", "FP--")).verdict == "not comparable"
    comparison = compare(before, fake_run("c", "FPPPPPPC"))
    assert comparison.verdict == "regression"
    assert "has a collision or close call: orbit-0007" in " ".join(comparison.notes)


def test_a_real_baseline_is_compared_with_a_longer_run_on_what_they_share(flyproof, tmp_path):
    fly = "run", "--agent", "expert", "--scenario", "rotate", "--video", "none", "--workers", 0
    for episodes in (2, 3):
        flyproof(*fly, "--episodes", episodes, "--out", tmp_path / str(episodes))
        flyproof("baseline", tmp_path / str(episodes), tmp_path / f"{episodes}.json")
    longer, shorter = (flyproof("compare", tmp_path / f"{a}.json", tmp_path / f"{b}.json") for a, b in ((2, 3), (3, 2)))
    assert (longer.code, "Compared on the 2 episodes that both sides share" in longer.out) == (0, True)
    assert (shorter.code, "The candidate lacks 1 of the baseline's 3 episodes" in shorter.out) == (2, True)


def test_runs_that_differ_only_in_sensors_are_paired(planned, baseline):
    file = baseline(scenario="rotate", episodes=2)
    Path("narrow.yaml").write_text("camera: {fov_deg: 50}\ncameras: {down: {tilt_deg: -90}}\nimu: {}")
    comparison = compare(file, planned(scenario="rotate", episodes=2, vehicle="narrow.yaml"))
    assert (comparison.verdict, len(comparison.pairs)) == ("pass", 2)
    assert "only the candidate has down" in comparison.notes[0] and "camera.fov_deg is" in comparison.notes[0]
    Path("stereo.yaml").write_text("camera: {depth: {}}")
    assert (
        "camera.depth is not given"
        in compare(file, planned(scenario="rotate", episodes=2, vehicle="stereo.yaml")).notes[0]
    )
    Path("slow.yaml").write_text("camera: {fov_deg: 50}\nmax_speed: 1")
    assert not compare(file, planned(scenario="rotate", episodes=2, vehicle="slow.yaml")).pairs
