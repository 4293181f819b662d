import json
import shlex
import shutil
import subprocess
import sys

import filelock
import pytest

from flyproof.core.errors import InputError
from flyproof.runners import read_run
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.batch.planning import plan_run
from flyproof.scenarios.library import SCENARIO_FOLDER

QUICKLY = ["--workers", "0", "--video", "none"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run --agent exprt --scenario orbit --workers 0", "Did you mean 'expert'?"),
        ("run --agent hover --scenario orbt", "Did you mean 'orbit'?"),
        ("run --agent hover --suite smok", "Did you mean 'smoke'?"),
        ("run --agent hover --scenaro orbit", "Did you mean '--scenario'?"),
        ("run --agent hover --scenario orbit --split tst", "Did you mean 'test'?"),
        ("run --agent hover --scenario orbit --backend bulet", "Did you mean 'bullet'?"),
        ("run --agent hover --scenario orbit --executor que", "Did you mean 'queue'?"),
        ("run --agent hover --scenario orbit --video al", "Did you mean 'all'?"),
        ("run --agent hover --scenario orbit --ablate visoin", "Did you mean 'vision'?"),
        ("run --agent hover --scenario orbit --disturb wnd=3", "Did you mean 'wind'?"),
        ("run --agent hover --scenario orbit --disturb wind=99", "less than or equal to 15"),
        ("run --agent hover --scenario orbit --disturb wind=1,gusts=2", "one NAME=VALUE"),
        ("run --agent hover --scenario orbit --disturb payload=9", "cannot hover"),
        ("run --agent hover --scenario orbit --latency nan", "'measured' or seconds"),
        ("run --agent hover --scenario orbit --latency -1", "'measured' or seconds"),
        ("run --agent hover --scenario orbit --episodes 0", "--episodes must be"),
        ("run --agent hover --scenario orbit --episodes many", "--episodes"),
        ("run --agent hover --scenario orbit --episodes 900000 --pairs", "at most 1,000,000"),
        ("run --agent hover --scenario orbit --shard 0/2", "counts from 1"),
        ("run --agent hover --scenario orbit --only orbt-0007", "Did you mean 'orbit-0007'?"),
        ("run --agent hover --scenario orbit --suite smoke", "Give one of"),
        ("run --agent hover --scenario absent.yaml", "absent.yaml"),
        ("run --scenario orbit", "Give --agent"),
        ("run --agent", "requires an argument"),
        ("rnu", "Did you mean 'run'?"),
        ("list agnts", "Did you mean 'agents'?"),
        ("compare a.json", "Missing argument"),
        ("compare a.json b.json", "Cannot read a.json"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(flyproof, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    done = flyproof(*words.split())
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert not list(tmp_path.iterdir())


def test_help_loads_nothing_heavy():
    program = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    program += "from flyproof.cli.main import main; main([])"
    output = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True, check=True).stdout
    assert "compare" in output.split()
    assert not {"numpy", "torch", "scipy"} & set(output.split())


def test_list_names_what_run_takes(flyproof):
    done = flyproof("list")
    assert done.code == 0
    assert {"expert", "orbit", "smoke", "wind", "fastdreamer", "bullet"} <= set(done.out.split())
    assert "  ppo             Agent 'ppo' needs an agent file" in done.out


def test_it_prints_the_score_with_its_conditions_and_each_reason(flyproof, stand_in, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = [
        "run",
        "--agent",
        stand_in("Brief"),
        "--scenario",
        "orbit",
        "--episodes",
        "1",
        "--latency",
        "0.2",
        *QUICKLY,
    ]
    first, second = flyproof(*words), flyproof(*words)
    assert first.code == second.code == 0
    for expected in (
        "0/1 = 0.0% (0.0% to 79.3%)",
        "latency 0.2 s, executor queue, back end bullet",
        "failed orbit-0000: ",
        "not trained for orbit",
    ):
        assert expected in first.out
    folders = list((tmp_path / "results/runs").iterdir())
    assert len(folders) == 2
    assert {"run.json", "summary.json", "report.html", "junit.xml", "episodes"} <= {
        path.name for path in folders[0].iterdir()
    }


@pytest.mark.parametrize(("latency", "noted"), [(0, False), (2, True)])
def test_it_says_when_a_flight_was_mostly_spent_waiting(flyproof, stand_in, tmp_path, latency, noted):
    words = ["--agent", stand_in("Brief"), "--scenario", "land", "--episodes", "1", "--latency", latency]
    assert ("hovering for its next plan" in flyproof("run", *words, *QUICKLY, "--out", tmp_path / "run").out) == noted


def test_a_sweep_of_pairs_and_each_way_to_fly_an_episode_again(flyproof, stand_in, contents, tmp_path):
    agent = ["--agent", stand_in("Brief"), "--latency", "0.1", "--vehicle", "inspector", "--instruction", "-it's $HOME"]
    sweep = [
        "--scenario",
        "land",
        "--split",
        "val",
        "--seed",
        "7",
        "--episodes",
        "1",
        "--pairs",
        "--disturb",
        "wind=0,6",
    ]
    assert flyproof("run", *agent, *sweep, *QUICKLY, "--out", tmp_path / "all").code == 0
    run = read_run(tmp_path / "all")
    assert list(run.summary.by_disturbance) == ["wind=0", "wind=6"]
    assert run.summary.pairs.total == 2
    still, _, windy, last = (run.record(result.id) for result in run.results)
    assert last.result.id == "land-val-0007-opposite-wind6"
    assert (still.flight.position != windy.flight.position).any()

    printed = shlex.split(run.info.command_for(last.result))[1:]
    ways = {
        "printed": (printed, 1),
        "one": (["run", "--again", run.path, "--only", last.result.id], 1),
        "failures": (["run", "--again", run.path], 4),
        "suite": (["run", *agent[:4], "--suite", run.path], 4),
    }
    for name, (words, episodes) in ways.items():
        assert flyproof(*words, *QUICKLY, "--out", tmp_path / name).code == 0
        assert read_run(tmp_path / name).summary.episodes == episodes
        assert contents(tmp_path / name / "episodes" / last.result.id) == contents(last.path)


def test_a_run_flies_again_elsewhere_without_its_scenario_or_vehicle(flyproof, stand_in, tmp_path, monkeypatch):
    (project := tmp_path / "project").mkdir()
    shutil.copy(SCENARIO_FOLDER / "forward.yaml", project / "mine.yaml")
    (project / "heavy.yaml").write_text("mass: 1.1")
    monkeypatch.chdir(project)
    agent = ["run", "--agent", stand_in("Quitter"), *QUICKLY]
    flown = ["--scenario", project / "mine.yaml", "--vehicle", "heavy.yaml", "--episodes", 1]
    assert flyproof(*agent, *flown, "--out", tmp_path / "first").code == 0
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(project)
    for way in ("again", "suite"):
        assert flyproof(*agent, f"--{way}", "first", "--out", way).code == 0
        assert read_run(way).record("mine-0000").setup.vehicle.mass == 1.1
        assert read_run(way).results == read_run("first").results
        assert flyproof("compare", "first", way).code == 0
    assert "flyproof pin first --failures" in flyproof(*agent, "--suite", "first/failures.yaml").err


def test_a_list_of_failures_from_release_0_2_still_flies(tmp_path):
    (run := tmp_path / "runs" / "first").mkdir(parents=True)
    shutil.copy(SCENARIO_FOLDER / "forward.yaml", tmp_path / "mine.yaml")
    for suite in (run / "failures.yaml", tmp_path / "copy.yaml"):
        suite.write_text("entries: [{scenario: ../../mine.yaml, split: val, seeds: [3]}]")
        assert [key.id for key in plan_run(make_arguments(agent="hover", suite=suite)).keys] == ["mine-val-0003"]


@pytest.mark.parametrize(
    ("text", "count", "last"),
    [
        ("entries:\n  - orbit\n  - land\n", 40, "land-0019"),
        ("entries: orbit", 20, "orbit-0019"),
        ("entries: [{scenario: orbit, pairs: true}]", 40, "orbit-0019-opposite"),
        ("entries: {scenario: land, seeds: 7}", 1, "land-0007"),
    ],
)
def test_a_suite_may_be_written_as_people_write_it(tmp_path, text, count, last):
    (suite := tmp_path / "suite.yaml").write_text(text)
    keys = plan_run(make_arguments(agent="hover", suite=suite)).keys
    assert (len(keys), keys[-1].id) == (count, last)


def test_a_run_resumes_after_its_scenario_has_moved(flyproof, stand_in, tmp_path):
    def run(folder):
        (tmp_path / folder).mkdir()
        scenario = shutil.copy(SCENARIO_FOLDER / "forward.yaml", tmp_path / folder)
        words = ["--agent", stand_in("Quitter"), "--scenario", scenario, "--episodes", 1, "--out", tmp_path / "run"]
        return flyproof("run", *words, *QUICKLY)

    assert run("first").code == 0
    shutil.rmtree(tmp_path / "first")
    result = json.loads((file := tmp_path / "run/episodes/forward-0000/result.json").read_text())
    file.write_text(json.dumps(result | {"outcome": "error"}))
    done = run("second")
    assert done.code == 0, done.out
    assert read_run(str(tmp_path / "run")).results[0].outcome == "failed"


def test_again_flies_only_what_failed(fake_run):
    assert [key.seed for key in plan_run(make_arguments(again=fake_run("a", "PFECP").path)).keys] == [1, 3]
    with pytest.raises(InputError, match="no failures"):
        plan_run(make_arguments(again=fake_run("b", "PP").path))


def test_the_suite_fingerprint_follows_what_is_flown_not_where_it_is_written(tmp_path):
    def fingerprint(**options):
        return plan_run(make_arguments(**{"agent": "hover", "scenario": "orbit", "episodes": 2} | options)).fingerprint

    copy = shutil.copy(SCENARIO_FOLDER / "orbit.yaml", tmp_path / "orbit.yaml")
    plain = fingerprint()
    assert plain == fingerprint(scenario=copy) == fingerprint(agent="expert", latency=1, seed=0, split="test")
    copy.write_text(copy.read_text() + "\ntime_limit: 99\n")
    others = [{"scenario": copy}, {"seed": 1}, {"episodes": 3}, {"split": "val"}, {"opposite": True}]
    others += [{"vehicle": "inspector"}, {"instruction": "Go"}, {"disturb": {"wind": 1}}]
    assert len({plain, *(fingerprint(**options) for options in others)}) == 1 + len(others)


def test_a_suite_cannot_count_an_episode_twice(tmp_path):
    (suite := tmp_path / "twice.yaml").write_text(
        "entries: [{scenario: orbit, count: 3}, {scenario: orbit, seeds: [2]}]"
    )
    with pytest.raises(InputError, match="orbit-0002 would be flown and counted twice"):
        plan_run(make_arguments(agent="hover", suite=suite))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--seed", "1"], "--seed unset"),
        (["--latency", "0.5"], "--latency 0.0"),
        (["--agent", "hover"], "--agent"),
        (["--ablate", "language"], "--ablate"),
    ],
)
def test_other_settings_are_refused_and_nothing_changes(flyproof, calm, contents, change, message):
    before = contents(calm.path)
    done = flyproof("run", *calm.options, *change, *QUICKLY, "--out", calm.path)
    assert (done.code, message in done.err) == (2, True), done.err
    assert contents(calm.path) == before


@pytest.mark.parametrize("name", ["checks", "simulator", "weights"])
def test_a_run_does_not_resume_under_another_fingerprint(flyproof, calm, tmp_path, name):
    file = shutil.copytree(calm.path, tmp_path / "run") / "run.json"
    info = json.loads(file.read_text())
    info["fingerprints"][name] = "older"
    file.write_text(json.dumps(info))
    done = flyproof("run", *calm.options, *QUICKLY, "--out", file.parent)
    assert (done.code, f"{name} fingerprint 'older'" in done.err) == (2, True)


def test_an_edited_agent_does_not_inherit_the_results_of_the_old_one(flyproof, stand_in, tmp_path):
    source = shutil.copy(stand_in("Brief").rpartition(":")[0], tmp_path / "policy.py")
    words = [
        "run",
        "--agent",
        f"{source}:Quitter",
        "--scenario",
        "orbit",
        "--episodes",
        1,
        *QUICKLY,
        "--out",
        tmp_path / "run",
    ]
    assert flyproof(*words).code == flyproof(*words).code == 0
    source.write_text(source.read_text() + "\nGAIN = 2\n")
    done = flyproof(*words)
    assert (done.code, "another version of the agent's module policy" in done.err) == (2, True)


@pytest.mark.parametrize("name", ["thesis.tex", "run.json"])
def test_a_folder_of_other_things_is_left_alone(flyproof, calm, contents, tmp_path, name):
    (tmp_path / name).write_text("{}")
    assert flyproof("run", *calm.options, *QUICKLY, "--out", tmp_path).code == 2
    assert flyproof("run", *calm.options, *QUICKLY, "--out", tmp_path / name).code == 2
    assert contents(tmp_path)[name] == b"{}"


def test_two_live_runs_cannot_share_a_folder(flyproof, calm):
    with filelock.FileLock(calm.path / ".lock"):
        done = flyproof("run", *calm.options, *QUICKLY, "--out", calm.path)
    assert (done.code, "Another run is using" in done.err) == (2, True)


def test_merged_shards_are_the_whole_run(flyproof, calm, contents, tmp_path):
    shards = [tmp_path / f"shard-{index}" for index in (1, 2, 3, 4)]
    for index, shard in enumerate(shards, start=1):
        assert flyproof("run", *calm.options, *QUICKLY, "--shard", f"{index}/4", "--out", shard).code == 0
    whole = tmp_path / "whole"

    def refusal(*folders):
        done = flyproof("merge", *folders, "--out", whole)
        assert (done.code, whole.exists()) == (2, False)
        return done.err

    assert "missing: 3/4" in refusal(*shards[:2], shards[3])
    assert "2/4 is given twice" in refusal(*shards, shards[1])
    assert "not a shard" in refusal(*shards, calm.path)
    flyproof("run", *calm.options, *QUICKLY, "--shard", "4/4", "--seed", "9", "--out", tmp_path / "stranger")
    assert "another run" in refusal(*shards[:3], tmp_path / "stranger")
    shutil.rmtree(shutil.copytree(shards[0], tmp_path / "short") / "episodes/orbit-0004")
    assert "lacks 1 of its episodes" in refusal(tmp_path / "short", *shards[1:])

    assert flyproof("merge", *reversed(shards), "--out", whole).code == 0
    assert contents(whole) == contents(calm.path)

    result = json.loads((file := shards[0] / "episodes/orbit-0000/result.json").read_text())
    file.write_text(json.dumps(result | {"outcome": "passed"}))  # as if flown again, by another policy at one address
    done = flyproof("merge", *shards, "--out", whole)
    assert (done.code, "another flight of orbit-0000" in done.err) == (2, True)
