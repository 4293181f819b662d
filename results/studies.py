"""The experiments of docs/results.md. Each writes results/NAME.md, and resumes from its runs under results/runs/.

python results/studies.py senses|latency|first-plans
python results/studies.py readouts|self-play|dreamfly|warefly TRAINING_FOLDER
python results/studies.py leaderboard DIR    # puts the runs in DIR/AGENT/SUITE on the stored leaderboard
"""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from flyproof.agents.diffwam.agent import SHIPPED
from flyproof.core import yaml_text
from flyproof.runners import evaluate
from flyproof.runners.records import Run, read_run
from flyproof.runners.records.rates import Rate, scene_of
from flyproof.runners.records.summary import tally
from flyproof.runners.report.leaderboard import Leaderboard
from flyproof.scenarios.scenario import load_scenario
from flyproof.scenarios.suite import load_suite
from flyproof.training.open_loop.asking import Estimate, means
from flyproof.training.open_loop.poses import PoseScores
from flyproof.training.open_loop.steps import CHANNELS, StepScores
from flyproof.training.video_prediction.scores import VideoScores

RESULTS = Path(__file__).parent
RUNS = RESULTS / "runs" / "studies"
MOTION = {"suite": "motion-1000"}


def senses() -> str:
    names = [entry.scenario for entry in load_suite("motion-1000").entries]
    names = [name for name in names if load_scenario(name).family == "Object interaction"]
    suite = _file("object-interaction", entries=[{"scenario": name, "count": 5, "pairs": True} for name in names])
    rows = [
        [ablate or "nothing", _fly(f"senses-{ablate}", "diffwam", suite=suite, ablate=ablate).summary.success]
        for ablate in (None, "vision", "language")
    ]
    return _table("`diffwam` on the object-interaction scenarios, `test`.", ["Withheld", "Success"], rows)


def latency() -> str:
    points = [("fastdreamer", 0), ("fastdreamer", 1.08), ("blocking", 1.08), ("fastdreamer", 3.8), ("blocking", 3.8)]
    runs = {
        point: _fly(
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
        time = _mean(passed[executor, seconds][name].duration for name in sorted(both))
        waiting = _mean(100 * each.execution.get("waiting_share", 0) for each in run.results)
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
    return _table(note, header, rows)


def first_plans() -> str:
    rows = []
    for agent in ("diffwam", "diffwam-flash"):
        scores = PoseScores.read(_open_loop(f"first-{agent}", agent, "--suite", "motion-1000"))
        errors = (f"{each:.3f}" for each in (scores.rmse, scores.ade, scores.fde))
        rows.append([agent, *errors, f"{scores.rotation_deg:.1f}", f"{scores.pooled_rmse:.3f}"])
    header = ["Agent", "RMSE (m)", "ADE (m)", "FDE (m)", "Rotation (°)", "Pooled RMSE (m)"]
    return _table("The first plan of each episode of `motion-1000`, `test`.", header, rows)


def readouts(training: Path) -> str:
    variants = {
        "s1": "Four evaluations, three depths, S1",
        "flash": "One evaluation",
        "one-depth": "One depth",
        "s2": "S1 with S2",
        "reconstruct": "Generate, then reconstruct",
        "sensor": "Geometry from the depth sensor",
    }
    rows = []
    for name, label in variants.items():
        options = {"readout": "s1", "depth": True} if name == "sensor" else {"readout": name}
        agent = _file(f"readout-{name}", agent="diffwam", weights=str(training / "variants.safetensors"), **options)
        where = ("--suite", "motion-1000", "--split", "val", "--episodes", "8")
        scores = PoseScores.read(_open_loop(f"readout-{name}", agent, *where))
        success = _fly(f"readout-{name}", agent, **MOTION, split="val", episodes=3).summary.success
        assert scores.latency is not None
        errors = f"{scores.rmse:.3f}", f"{scores.fde.value:.3f}", f"{scores.rotation_deg.value:.1f}"
        rows.append([label, *errors, f"{1000 * scores.latency.median:.1f}", success])
    note = (
        "Each row differs from the first in one thing. On `val`: errors from eight pairs of each type in "
        "`motion-1000`, success from three. Latency is the median of 50 calls on one core."
    )
    return _table(note, ["Readout", "RMSE (m)", "FDE (m)", "Rotation (°)", "Latency (ms)", "Success"], rows)


def self_play(training: Path) -> str:
    models = {
        "Before self-play": training / "before-self-play.safetensors",
        "After self-play": training / "diffwam.safetensors",
        "Shipped": SHIPPED,
    }
    rows = []
    for number, (label, weights) in enumerate(models.items()):
        out = RUNS / f"video-{number}.json"
        _command(
            out, "imagine", "--score", "--suite", "motion-1000", "--episodes", "16", "--weights", weights, "--out", out
        )
        for motion, scores in VideoScores.read(out).by_motion.items():
            rows.append([motion, label, scores.alignment, scores.alignment_of_real, f"{scores.frechet:.2f}"])
    note = (
        "The first five seconds of sixteen pairs of each type in `motion-1000`, `test`. "
        "Before and after share a judge; the shipped model, which has had its self-play, has its own."
    )
    header = ["Motion", "Model", "Aligned", "Real videos aligned", "Fréchet distance"]
    return _table(note, header, sorted(rows, key=lambda row: row[0]))


def dreamfly(training: Path) -> str:
    variants: dict[str, dict[str, Any]] = {
        "As shipped": {},
        "Without memory": {"weights": str(training / "dreamfly-no-memory.safetensors")},
        "K = 1": {"weights": str(training / "dreamfly-one-move.safetensors")},
        "Without LiteStop": {"lite_stop": False},
    }
    rows = []
    for number, (label, options) in enumerate(variants.items()):
        agent = _file(f"dreamfly-{number}", agent="dreamfly", **options)
        for scenario, pairs in (("route", 50), ("navigate", 41)):
            run = _fly(f"dreamfly-{number}-{scenario}", agent, scenario=scenario, episodes=pairs, pairs=True)
            spl, error = (_mean(each.metrics[name] for each in run.results) for name in ("spl", "navigation_error"))
            oracle = Rate.of((bool(each.metrics["oracle_success"]) for each in run.results), map(scene_of, run.results))
            rows.append([label, scenario, run.summary.success, f"{spl:.2f}", f"{error:.2f}", oracle])
    header = ["`dreamfly`", "Scenario", "Success", "SPL", "Navigation error (m)", "Oracle success"]
    return _table("On `test`. SPL and oracle success count an end within 1 m of the reference's.", header, rows)


def warefly(training: Path) -> str:
    rows, errors, successes = [], [], []
    for weights in sorted(training.glob("warefly-*.safetensors")):
        agent = _file(weights.stem, agent="warefly", weights=str(weights))
        scores = StepScores.read(_open_loop(weights.stem, agent, "--dataset", training / "dataset"))
        val, test = (
            _fly(f"{weights.stem}-{split}", agent, suite="warefly", split=split, episodes=25).summary.success
            for split in ("val", "test")
        )
        channels = [f"{each.mae:.3f}; r {each.r:.2f}" for each in scores.channels.values()]
        rows.append(
            [*weights.stem.split("-")[1:], *channels, f"{scores.ade.value:.2f} / {scores.fde.value:.2f}", val, test]
        )
        errors.append(np.mean([each.mae.value / each.constant_mae.value for each in scores.channels.values()]))
        successes.append(test.rate)
    rows.append(["constant", "", *(f"{each.constant_mae:.3f}" for each in scores.channels.values()), "", "", ""])
    header = ["Head", "Frames", *(f"{name} MAE ({unit})" for name, unit in CHANNELS.items()), "ADE / FDE (m)"]
    found = spearmanr(errors, successes)
    note = (
        f"Open loop on {scores.frames} frames of {scores.episodes} held-out episodes at {scores.rate} Hz; "
        "closed loop on 25 pairs each of `approach` and `follow`. "
        "Spearman's correlation between a row's MAE (over the constant's, averaged "
        f"over the channels) and its success on `test` is {found.statistic:.2f} (p = {found.pvalue:.2f})."
    )
    return "\n".join([_table(note, [*header, "Success, `val`", "Success, `test`"], rows), *_shipped_warefly()])


def _shipped_warefly() -> list[str]:
    runs = {
        ablate: _fly(f"warefly-{ablate}", "warefly", suite="warefly", ablate=ablate) for ablate in (None, "language")
    }
    by_tag, choices = [], []
    for scenario in ("approach", "follow"):
        results = [each for each in runs[None].results if each.scenario == scenario]
        by_tag.append([scenario, "all", tally(results).success])
        for tag in sorted({tag for each in results for tag in each.tags}):
            by_tag.append([scenario, tag, tally([each for each in results if tag in each.tags]).success])
        for ablate, run in runs.items():
            records = [run.record(each.id) for each in run.results if each.scenario == scenario]
            chance = np.mean([1 / (1 + len(each.task.look_alikes)) for each in records])
            chosen = Rate.of(map(_ends_nearest_its_target, records), (scene_of(each.result) for each in records))
            success = run.summary.by_scenario[scenario].success
            choices.append([scenario, ablate or "nothing", success, chosen, f"{chance:.1%}"])
    note = "Its choice is the worker that it ends nearest to."
    return [
        _table("The shipped `warefly` on `test`, by difficulty tag.", ["Scenario", "Tag", "Success"], by_tag),
        _table(note, ["Scenario", "Withheld", "Success", "Chose the right worker", "Chance"], choices),
    ]


def _ends_nearest_its_target(record: Any) -> bool:
    tracks = [np.array(stage.track) for stage in (*record.task.stages, *record.task.look_alikes)]
    places = [np.interp(record.flight.time[-1], each[:, 0], each[:, 1] + 1j * each[:, 2]) for each in tracks]
    return np.abs(np.array(places) - complex(*record.flight.position[-1, :2])).argmin() == 0


def _fly(name: str, agent: str, **options: Any) -> Run:
    run = evaluate(agent, out=RUNS / name, video="none", **options)
    if run.summary.incomplete:
        sys.exit(f"{run.path} is incomplete: run this again.")
    return run


def _open_loop(name: str, agent: str, *where: object) -> Path:
    scores = RUNS / f"{name}-open-loop" / "open-loop.json"
    _command(scores, "open-loop", "--agent", agent, *where, "--out", scores.parent)
    return scores


def _command(product: Path, *words: object) -> None:
    if not product.exists():
        subprocess.run([Path(sys.executable).with_name("flyproof"), *map(str, words)], check=True)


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


def _file(name: str, **content: object) -> str:
    path = RUNS / f"{name}.yaml"
    path.write_text(yaml_text.dump(content), encoding="utf-8")
    return str(path)


def _mean(values: Iterable[Any]) -> Estimate:
    return means([np.array([[value]]) for value in values])[0]


def _table(note: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"{note} Intervals are 95%.", "", *lines, ""])


if __name__ == "__main__":
    studies = (senses, latency, first_plans, readouts, self_play, dreamfly, warefly, leaderboard)
    name, *folders = sys.argv[1:] or [""]
    study = {each.__name__.replace("_", "-"): each for each in studies}.get(name) or sys.exit(__doc__)
    RUNS.mkdir(parents=True, exist_ok=True)
    text = study(*(Path(folder).resolve() for folder in folders))
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
