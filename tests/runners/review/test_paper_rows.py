"""Training seeds, paired differences, paraphrases and results that are not flown again."""

import csv
import json
import statistics
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.runners import evaluate
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.batch.planning import episode_of, plan_run
from flyproof.runners.gate import write_baseline
from flyproof.runners.records import read_run
from flyproof.runners.report.differences import paired_difference

RESULTS = Path(__file__).parents[3] / "results"


def passing(seeds, total=20, **fields):
    return [{"outcome": "passed" if seed in seeds else "failed", "seed": seed, **fields} for seed in range(total)]


def report(out, *words, code=0):
    with pytest.raises(SystemExit, match=str(code)):
        main(["report", *map(str, words), "--out", str(out)])
    return {file.stem: list(csv.DictReader(file.read_text("utf-8").splitlines())) for file in out.glob("*.csv")}


def test_seeds_are_one_row_with_their_spread(make_run, tmp_path):
    runs = [make_run(f"ours-{number}", passing(range(passed))) for number, passed in enumerate((10, 14, 18))]
    other = make_run("other", passing(range(4)), agent="other")
    found = report(out := tmp_path / "out", *runs, other, "--seeds", f"ours={tmp_path}/ours-*", "--against", "other")
    ours, _ = (row for row in found["table"] if not row["scenario"])
    assert [float(ours[name]) for name in ("success_rate", "success_sd", "success_min")] == pytest.approx(
        [0.7, 0.2, 0.5]
    )
    assert "| ours (3 seeds) |" in (text := (out / "table.md").read_text("utf-8")) and "| 20 | 70.0 ± 20.0 |" in text
    assert r"70.0 {\scriptsize $\pm$ 20.0}" in (out / "table.tex").read_text("utf-8")
    assert len(found["episodes"]) == 80 and len({row["run"] for row in found["episodes"]}) == 4
    assert float(found["differences"][0]["difference"]) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("second", "options", "fault"),
    [
        (passing([], 19), {}, "differ in their episodes"),
        (passing([]), {"latency": 0.5}, "differ in their latency"),
        ([*passing([], 19), {"outcome": "error"}], {}, "does not have a verdict for each"),
    ],
)
def test_runs_that_differ_otherwise_are_not_seeds(second, options, fault, make_run, tmp_path, capsys):
    runs = make_run("a", passing([])), make_run("b", second, **options)
    assert report(tmp_path / "out", "--seeds", f"ours={runs[0]},{runs[1]}", code=2) == {}
    assert fault in capsys.readouterr().err


def test_a_difference_is_two_sided_and_counts_a_pair_once(make_run, tmp_path):
    def in_pairs(seeds):
        return passing(seeds) + passing(seeds, opposite=True)

    old, new = make_run("old", in_pairs(range(2, 12))), make_run("new", in_pairs({0, 1, 2}))
    (worse,) = report(tmp_path / "one", old, new, "--against", old)["differences"]
    (better,) = report(tmp_path / "other", old, new, "--against", new)["differences"]
    assert (worse["episodes"], worse["scenes"], float(worse["difference"])) == ("40", "20", pytest.approx(-0.35))
    assert float(worse["p_value"]) == float(better["p_value"]) == pytest.approx(stats.binomtest(2, 11).pvalue)
    up, down = 3 / 22, 10 / 22  # Bonett and Price's interval
    reach = 1.96 * ((up + down - (up - down) ** 2) / 22) ** 0.5
    assert [float(worse["low"]), float(worse["high"])] == pytest.approx(
        [up - down - reach, up - down + reach], abs=1e-4
    )
    assert "$-$35.0" in (tmp_path / "one/differences.tex").read_text("utf-8")


def test_the_interval_of_seeds_covers_the_difference_between_recipes():
    rng, covered, seen = np.random.default_rng(0), [], []
    for _ in range(200):
        hard = rng.uniform(-0.15, 0.15, 100)
        ours, theirs = (rng.random((4, 100)) < mean + rng.normal(0, 0.07, (4, 1)) + hard for mean in (0.65, 0.4))
        _, (low, high), p_value = paired_difference(ours.tolist(), theirs.tolist(), range(100))
        covered.append(low <= 0.25 <= high)
        seen.append(p_value < 0.05)
    assert statistics.fmean(covered) >= 0.93 and statistics.fmean(seen) > 0.6


def test_shipped_results_are_rows(make_run, tmp_path, capsys):
    board = json.loads((RESULTS / "leaderboard.json").read_text("utf-8"))["standings"]["diffwam"]["motion-1000"]
    files = RESULTS / "motion-1000-diffwam.json", RESULTS / "leaderboard.json"
    found = report(tmp_path / "out", *files, "--agent", "diffwam", "--agent", "hover", "--by", "family")
    totals = [int(row["passed"]) for row in found["table"] if not row["family"]]
    assert totals == [files[0].read_text("utf-8").count('"outcome":"passed"'), board["summary"]["passed"], 0]
    assert {row["family"] for row in found["table"]} == {"", *board["summary"]["by_family"]}
    report(tmp_path / "out", *files, "--agent", "hover", "--against", "hover", code=2)
    assert "Give its baseline file" in capsys.readouterr().err

    ids = [
        {"id": f"orbit-val-0000{side}-wind{wind}", "opposite": bool(side), "disturbance": {"wind": wind}}
        for side in ("", "-opposite")
        for wind in (0, 2.5)
    ]
    run = make_run("run", [each | {"seed": 0, "outcome": "passed"} for each in ids])
    write_baseline(read_run(run), kept := tmp_path / "kept.json")
    found = report(tmp_path / "kept", run, kept, "--against", kept)
    assert [(row["episodes"], row["difference"]) for row in found["differences"]] == [("2", "0.0")] * 2


def test_other_words_and_another_camera_pair_but_other_scenes_do_not(tmp_path, capsys):
    options = {"episodes": 2, "split": "val", "video": "none", "workers": 0}
    (words := tmp_path / "words.txt").write_text(
        "# mine\r\nSpin {direction} {angle}.\r\n\r\n{angle}, {direction}!", "utf-16"
    )
    (camera := tmp_path / "camera.yaml").write_text("camera: {fov_deg: 60}")
    (edited := tmp_path / "edited.yaml").write_text(
        "name: rotate\nstages: [{task: rotate, wording: ['{angle} {direction}']}]\nstart: {height: [2.9, 3]}"
    )
    plain = evaluate("expert", "rotate", out=tmp_path / "plain", **options)
    reworded = evaluate("expert", "rotate", paraphrases=words, vehicle=camera, out=tmp_path / "reworded", **options)
    first, second = (result.instruction for result in reworded.results)
    assert first.startswith("Spin ") and first.endswith(".") and second.endswith("!")
    assert "paraphrases in words.txt" in reworded.conditions
    assert "--instruction 'Spin {direction} {angle}. {rules}'" in reworded.info.command_for(reworded.results[0])
    (found,) = report(tmp_path / "out", plain.path, reworded.path, "--against", plain.path)["differences"]
    assert (found["episodes"], found["difference"]) == ("2", "0.0")
    moved = evaluate("expert", str(edited), out=tmp_path / "moved", **options)
    report(tmp_path / "out", plain.path, moved.path, "--against", plain.path, code=2)
    assert "same scene in both" in capsys.readouterr().err

    idle = evaluate("random", "rotate", paraphrases=words, out=tmp_path / "idle", **options)
    again = evaluate("expert", again=idle.path, out=tmp_path / "again", video="none", workers=0)
    assert [each.instruction for each in again.results] == [first, second] and "words.txt" in again.conditions

    words.write_text("Turn {direction} {angle}.")
    with pytest.raises(InputError):
        evaluate("expert", "rotate", paraphrases=words, vehicle=camera, out=reworded.path, **options)


def planned(tmp_path, name, content, scenario="navigate"):
    (file := tmp_path / name).write_text(content, "utf-8-sig")
    plan = plan_run(make_arguments(agent="hover", scenario=scenario, episodes=2, split="val", paraphrases=file))
    return [episode_of(key, plan.scenarios[key.source], plan.vehicle, None).instruction for key in plan.keys]


def test_paraphrases_go_by_id_or_scenario_and_keep_the_rules(tmp_path):
    table = 'ID;outcome;Instruction\nnavigate-val-0001;x;"Geh; bitte"\nnavigate-val-0000;y;Go, now\n'
    assert planned(tmp_path, "words.csv", table) == ["Go, now", "Geh; bitte"]
    first, second = planned(tmp_path, "words.yaml", "navigate: To the {target}\nnavigate-val-0001: There")
    assert first.startswith("To the ") and second == "There"
    assert all("forklift" in each.partition("!")[2] for each in planned(tmp_path, "a.txt", "To {target}!", "crossing"))


@pytest.mark.parametrize(
    ("name", "content", "scenario", "fault"),
    [
        ("a.txt", "Go round {target}", "orbit", r"must have \{direction\}"),
        ("a.txt", "Go to {target}\nGo to {taget}", "navigate", "Unknown slot for navigate 'taget'"),
        ("a.txt", "Do {target}", "mission", "by episode id"),
        ("a.txt", "# none\n", "navigate", "holds no paraphrase"),
        ("a.yaml", "navigate-val-0000: Go", "navigate", "no paraphrase for navigate-val-0001"),
        ("a.yaml", "navigate: {a: b}", "navigate", "a.yaml"),
        ("a.csv", "id,instruction\nnavigate-val-0000,Go, now", "navigate", "Quote text"),
        ("a.csv", "", "navigate", "needs the columns"),
    ],
)
def test_a_paraphrase_that_would_not_give_the_task_is_refused(name, content, scenario, fault, tmp_path):
    with pytest.raises(InputError, match=fault):
        planned(tmp_path, name, content, scenario)
