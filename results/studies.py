"""The experiments of docs/results.md. Each writes results/NAME.md, and resumes from its runs under results/runs/.

python results/studies.py senses|latency|first-plans|instructions|vision|robustness
python results/studies.py readouts|self-play|dreamfly|warefly TRAINING_FOLDER
python results/studies.py leaderboard DIR    # puts the runs in DIR/AGENT/SUITE on the stored leaderboard
"""

import sys
from pathlib import Path
from typing import Any

from perception import instructions, robustness, vision
from running import MOTION, RESULTS, RUNS, command, fly, mean, open_loop, table, yaml_file

from flyproof.runners.records import Run, read_run
from flyproof.runners.records.rates import Rate, scene_of
from flyproof.runners.records.summary import tally
from flyproof.runners.report.leaderboard import Leaderboard
from flyproof.scenarios.scenario import load_scenario
from flyproof.scenarios.suite import load_suite
from flyproof.training.open_loop.poses import PoseScores
from flyproof.training.open_loop.steps import CHANNELS, StepScores
from flyproof.training.video_prediction.scores import VideoScores

FOLLOWING = ("approach", "follow", "shadow")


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
        "On `val`: errors of the first plan from eight pairs of each type in `motion-1000`, and success from three. "
        "Latency is the median of 50 calls on one core."
    )
    return table(note, ["Readout", "RMSE (m)", "FDE (m)", "Rotation (°)", "Latency (ms)", "Success"], rows)


def self_play(training: Path) -> str:
    rows = []
    for label, stem in (("Before self-play", "before-self-play"), ("After self-play", "diffwam")):
        out, weights = RUNS / f"video-{stem}.json", training / f"{stem}.safetensors"
        command(
            out, "imagine", "--score", "--suite", "motion-1000", "--episodes", 16, "--weights", weights, "--out", out
        )
        for motion, scores in VideoScores.read(out).by_motion.items():
            frechet = "too few" if scores.frechet is None else f"{scores.frechet:.2f}"
            rows.append([motion, label, scores.alignment, scores.alignment_of_real, frechet])
    note = "The first five seconds of sixteen pairs of each type in `motion-1000`, `test`."
    header = ["Motion", "Model", "Aligned", "Real videos aligned", "Fréchet distance"]
    return table(note, header, sorted(rows, key=lambda row: row[0]))


def dreamfly(training: Path) -> str:
    variants: dict[str, dict[str, Any]] = {
        "As shipped": {},
        "Without memory": {"weights": str(training / "dreamfly-no-memory.safetensors")},
        "K = 1": {"weights": str(training / "dreamfly-one-move.safetensors")},
        "Without LiteStop": {"lite_stop": False},
    }
    rows = []
    for number, (label, options) in enumerate(variants.items()):
        agent = yaml_file(f"dreamfly-{number}", agent="dreamfly", **options)
        for scenario in ("route", "orbit", "double-back"):
            run = fly(f"dreamfly-{number}-{scenario}", agent, scenario=scenario, episodes=50, pairs=True)
            spl, error = (mean(each.metrics[name] for each in run.results) for name in ("spl", "navigation_error"))
            oracle = Rate.of((bool(each.metrics["oracle_success"]) for each in run.results), map(scene_of, run.results))
            rows.append([scenario, label, run.summary.success, f"{spl:.2f}", f"{error:.2f}", oracle])
    header = ["Scenario", "`dreamfly`", "Success", "SPL", "Navigation error (m)", "Oracle success"]
    note = "Fifty pairs of each, on `test`. SPL and oracle success count an end within 1 m of the reference's."
    return table(note, header, sorted(rows, key=lambda row: row[0]))


def warefly(training: Path) -> str:
    workers = [{"scenario": name, "count": 254} for name in ("approach", "follow")]
    where = "--suite", yaml_file("workers", entries=workers), "--split", "val", "--image-size", 256
    command(
        RUNS / "workers" / "1fps" / "index.json",
        "collect",
        *where,
        "--layout",
        "warefly",
        "--rate",
        1,
        "--out",
        RUNS / "workers",
    )
    suite = yaml_file("following", entries=[{"scenario": name, "count": 25, "pairs": True} for name in FOLLOWING])
    rows = []
    for weights in sorted(training.glob("warefly-*.safetensors")):
        agent = yaml_file(weights.stem, agent="warefly", weights=str(weights))
        scores = StepScores.read(open_loop(weights.stem, agent, "--dataset", RUNS / "workers"))
        channels = [f"{each.mae:.3f}; r {each.r:.2f}" for each in scores.channels.values()]
        success = fly(weights.stem, agent, suite=suite, split="val").summary.success
        rows.append(
            [weights.stem.split("-")[1], *channels, f"{scores.ade.value:.2f} / {scores.fde.value:.2f}", success]
        )
    rows.append(["constant", *(f"{each.constant_mae:.3f}" for each in scores.channels.values()), "", ""])
    header = ["Head", *(f"{name} MAE ({unit})" for name, unit in CHANNELS.items()), "ADE / FDE (m)", "Success"]
    note = (
        f"On `val`: open loop on {scores.frames} frames of {scores.episodes} of the expert's episodes at "
        f"{scores.rate} Hz, and closed loop on 25 pairs each of `approach`, `follow` and `shadow`."
    )
    return "\n".join([table(note, header, rows), *_shipped_warefly()])


def _shipped_warefly() -> list[str]:
    rows = []
    for scenario in FOLLOWING:
        results = fly(f"warefly-{scenario}", "warefly", scenario=scenario, episodes=50, pairs=True).results
        rows.append([scenario, "all", tally(results).success])
        for tag in sorted({tag for each in results for tag in each.tags}):
            rows.append([scenario, tag, tally([each for each in results if tag in each.tags]).success])
    return [table("The shipped `warefly` on 50 pairs of each on `test`, by tag.", ["Scenario", "Tag", "Success"], rows)]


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
        self_play,
        dreamfly,
        warefly,
        leaderboard,
    )
    name, *folders = sys.argv[1:] or [""]
    study = {each.__name__.replace("_", "-"): each for each in studies}.get(name) or sys.exit(__doc__)
    RUNS.mkdir(parents=True, exist_ok=True)
    text = study(*(Path(folder).resolve() for folder in folders))
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
