"""The experiments of docs/results.md. Each writes results/NAME.md, and resumes from its runs under results/runs/.

python results/studies.py senses|latency|first-plans|instructions|vision|robustness|videos|beyond-suites
python results/studies.py readouts|self-play|dreamfly TRAINING_FOLDER
python results/studies.py leaderboard DIR    # puts the runs in DIR/AGENT/SUITE on the stored leaderboard
"""

import sys
from pathlib import Path
from typing import Any

from perception import instructions, robustness, vision
from running import MOTION, RESULTS, RUNS, command, fly, mean, open_loop, table, yaml_file

from flyproof.agents.diffwam.agent import SHIPPED
from flyproof.runners.records import Run, read_run
from flyproof.runners.records.rates import Rate, scene_of
from flyproof.runners.report.leaderboard import Leaderboard
from flyproof.scenarios.scenario import load_scenario
from flyproof.scenarios.suite import load_suite
from flyproof.training.open_loop.poses import PoseScores
from flyproof.training.video_prediction.scores import VideoScores


def senses() -> str:
    names = [entry.scenario for entry in load_suite("motion-1000").entries]
    names = [name for name in names if load_scenario(name).family == "Object interaction"]
    suite = yaml_file("object-interaction", entries=[{"scenario": name, "count": 5, "pairs": True} for name in names])
    rows = [
        [ablate or "nothing", fly(f"senses-{ablate}", "diffwam", suite=suite, ablate=ablate).summary.success]
        for ablate in (None, "vision", "language")
    ]
    return table("`diffwam` on the object-interaction scenarios, `test`.", ["Withheld", "Success"], rows)


def latency() -> str:
    points = [("fastdreamer", 0), ("fastdreamer", 1.08), ("blocking", 1.08), ("fastdreamer", 3.8), ("blocking", 3.8)]
    runs = {
        point: fly(
            "latency-{}-{}".format(*point), "diffwam-flash", **MOTION, episodes=5, executor=point[0], latency=point[1]
        )
        for point in points
    }
    passed = {point: {each.id: each for each in run.results if each.outcome == "passed"} for point, run in runs.items()}
    rows = []
    for (executor, seconds), run in runs.items():
        both = (
            passed["fastdreamer", seconds].keys() & passed.get(("blocking", seconds), passed[executor, seconds]).keys()
        )
        time = mean(passed[executor, seconds][name].duration for name in sorted(both))
        waiting = mean(100 * each.execution.get("waiting_share", 0) for each in run.results)
        fates = [
            sum(each.execution[fate] for each in run.results) for fate in ("flown", "rejected", "missed", "unfinished")
        ]
        rows.append([executor, seconds, run.summary.success, f"{waiting:.1f}", f"{time:.1f}", *fates])
    header = [
        "Executor",
        "Latency (s)",
        "Success",
        "Waiting (%)",
        "Time (s)",
        "Flown",
        "Rejected",
        "Missed",
        "Unfinished",
    ]
    note = (
        "`diffwam-flash` on five pairs of each type in `motion-1000`, `test`. Waiting is the share of a flight after "
        "its first plan. Time is over the episodes that both executors pass at that latency. "
        "The last four count requests."
    )
    return table(note, header, rows)


def first_plans() -> str:
    rows = []
    for agent in ("diffwam", "diffwam-flash"):
        scores = PoseScores.read(open_loop(f"first-{agent}", agent, "--suite", "motion-1000"))
        errors = (f"{each:.3f}" for each in (scores.rmse, scores.ade, scores.fde))
        rows.append([agent, *errors, f"{scores.rotation_deg:.1f}", f"{scores.pooled_rmse:.3f}"])
    header = ["Agent", "RMSE (m)", "ADE (m)", "FDE (m)", "Rotation (°)", "Pooled RMSE (m)"]
    return table("The first plan of each episode of `motion-1000`, `test`.", header, rows)


def readouts(training: Path) -> str:
    variants: dict[str, tuple[str, dict[str, Any]]] = {
        "Four evaluations, three depths, S1": ("diffwam", {}),
        "One evaluation": ("diffwam", {"readout": "flash"}),
        "One evaluation, on a backbone trained without the video loss": ("control", {"readout": "flash"}),
        "One depth": ("variants", {"readout": "one-depth"}),
        "S1 with S2": ("variants", {"readout": "s2"}),
        "Generate, then reconstruct": ("diffwam", {"readout": "reconstruct"}),
        "Geometry estimated from the image": ("diffwam", {"depth": False}),
    }
    rows = []
    for number, (label, (stem, options)) in enumerate(variants.items()):
        name = f"readout-{number}"
        agent = yaml_file(name, agent="diffwam", weights=str(training / f"{stem}.safetensors"), **options)
        scores = PoseScores.read(open_loop(name, agent, "--suite", "motion-1000", "--split", "val", "--episodes", "8"))
        success = fly(name, agent, **MOTION, split="val", episodes=3).summary.success
        assert scores.latency is not None
        errors = f"{scores.rmse:.3f}", f"{scores.fde.value:.3f}", f"{scores.rotation_deg.value:.1f}"
        rows.append([label, *errors, f"{1000 * scores.latency.median:.1f}", success])
    note = (
        "The networks of `small-diffwam.yaml` on `val`. The first plan's errors are from eight pairs of each type in "
        "`motion-1000`, and success is from three. Latency is the median of 50 calls on one core."
    )
    return table(note, ["Readout", "RMSE (m)", "FDE (m)", "Rotation (°)", "Latency (ms)", "Success"], rows)


def videos() -> str:
    note = "The shipped `diffwam`: the first five seconds of twelve pairs of each type in `motion-1000`, `test`."
    return _videos(note, 12, {"Shipped": SHIPPED})


def self_play(training: Path) -> str:
    note = "The networks of `small-diffwam.yaml`, on five pairs of each type in `motion-1000`, `test`."
    stems = {"Before self-play": "before-self-play", "After self-play": "diffwam"}
    return _videos(note, 5, {label: training / f"{stem}.safetensors" for label, stem in stems.items()})


def _videos(note: str, pairs: int, models: dict[str, Path]) -> str:
    rows = []
    for label, weights in models.items():
        out = RUNS / f"video-{label.replace(' ', '-')}.json"
        where = "--suite", "motion-1000", "--episodes", pairs
        command(out, "imagine", "--score", *where, "--weights", weights, "--out", out)
        for motion, scores in VideoScores.read(out).by_motion.items():
            frechet = "too few" if scores.frechet is None else f"{scores.frechet:.2f}"
            rows.append([motion, label, scores.alignment, scores.alignment_of_real, frechet])
    header = ["Motion", "Model", "Aligned", "Real videos aligned", "Fréchet distance"]
    return table(note, header, sorted(rows, key=lambda row: row[0]))


def dreamfly(training: Path) -> str:
    variants: dict[str, dict[str, Any]] = {
        "Short training": {},
        "Without memory": {"weights": str(training / "dreamfly-no-memory.safetensors")},
        "K = 1": {"weights": str(training / "dreamfly-one-move.safetensors")},
        "Without LiteStop": {"lite_stop": False},
    }
    rows = []
    for number, (label, changes) in enumerate(variants.items()):
        options = {"weights": str(training / "dreamfly.safetensors")} | changes
        agent = yaml_file(f"dreamfly-{number}", agent="dreamfly", **options)
        for scenario in ("route", "double-back"):
            run = fly(f"dreamfly-{number}-{scenario}", agent, scenario=scenario, episodes=25, pairs=True)
            spl, error = (mean(each.metrics[name] for each in run.results) for name in ("spl", "navigation_error"))
            oracle = Rate.of((bool(each.metrics["oracle_success"]) for each in run.results), map(scene_of, run.results))
            rows.append([scenario, label, run.summary.success, f"{spl:.2f}", f"{error:.2f}", oracle])
    header = ["Scenario", "`dreamfly`", "Success", "SPL", "Navigation error (m)", "Oracle success"]
    note = (
        "The networks of `small-dreamfly.yaml` on 25 pairs of each scenario, `test`. "
        "SPL and oracle success count an end within 1 m of the reference's."
    )
    return table(note, header, sorted(rows, key=lambda row: row[0]))


def beyond_suites() -> str:
    rows = [
        [
            f"`{agent}`",
            f"`{name}`",
            fly(f"{agent}-{name}", agent, scenario=name, episodes=50, pairs=True).summary.success,
        ]
        for agent, name in (("dreamfly", "orbit"), ("dreamfly", "double-back"), ("warefly", "shadow"))
    ]
    note = "Scenarios that an agent was trained for and that are in none of its suites: 50 pairs of each, `test`."
    return table(note, ["Agent", "Scenario", "Success"], rows)


def leaderboard(folder: Path) -> str:
    """Not every agent flies every suite, as it would under one `flyproof leaderboard`."""
    stored = Leaderboard.read(RESULTS / "leaderboard.json").standings
    runs: dict[str, dict[str, Run]] = {}
    for path in sorted(folder.glob("*/*/run.json")):
        if not (run := read_run(path.parent)).summary.incomplete:
            runs.setdefault(run.info.agent.label or run.info.agent.name, {})[path.parent.name] = run
    new = Leaderboard.of(runs).standings
    board = Leaderboard(standings={agent: stored.get(agent, {}) | new.get(agent, {}) for agent in stored | new})
    (RESULTS / "leaderboard.json").write_bytes(board.encode())
    return board.markdown()


if __name__ == "__main__":
    studies = (
        senses,
        latency,
        first_plans,
        instructions,
        vision,
        robustness,
        readouts,
        videos,
        self_play,
        dreamfly,
        beyond_suites,
        leaderboard,
    )
    name, *folders = sys.argv[1:] or [""]
    study = {each.__name__.replace("_", "-"): each for each in studies}.get(name) or sys.exit(__doc__)
    RUNS.mkdir(parents=True, exist_ok=True)
    text = study(*(Path(folder).resolve() for folder in folders))
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
