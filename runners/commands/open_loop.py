"""`flyproof open-loop`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError

SCORES = "open-loop.json"


def open_loop(
    agent: Annotated[str, typer.Option("--agent", metavar="AGENT", help="As for `flyproof run`.")],
    scenario: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="One scenario.")] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A suite of scenarios.")] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="Seeds for each scenario.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="K", help="The first seed. Default: 0.")] = None,
    split: Annotated[str | None, typer.Option(metavar="test|val|train", help="Default: test.")] = None,
    dataset: Annotated[Path | None, typer.Option(metavar="DIR", help="In the WareFly layout.")] = None,
    rate: Annotated[int | None, typer.Option(metavar="1|10", help="The dataset's. Default: its slowest.")] = None,
    tilt_deg: Annotated[float | None, typer.Option(min=-90, max=90, help="The dataset's camera. Default: -15.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: new, under results/runs.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace scores and plots that are there.")] = False,
) -> None:
    """Score an agent's plans without flying them.

    On a scenario or suite: RMSE, ADE, FDE and rotation error of the first plan, against the reference.
    On a dataset: MAE and r of each step of its held-out episodes, with scatter and drift plots.
    """
    from flyproof.agents.registry import load_agent
    from flyproof.runners.batch.options import make_arguments
    from flyproof.runners.batch.planning import plan_run
    from flyproof.runners.datasets.warefly import RATES, TILT_DEG, read_warefly
    from flyproof.runners.folders import new_folder
    from flyproof.runners.new_files import require_free, write_files
    from flyproof.runners.open_loop import plots, poses, steps
    from flyproof.runners.open_loop.asking import Asker
    from flyproof.runners.terminal import one_line

    chosen = {"scenario": scenario, "suite": suite, "episodes": episodes, "seed": seed, "split": split}
    if sum(source is not None for source in (scenario, suite, dataset)) != 1:
        raise InputError("Give one of --scenario, --suite and --dataset.")
    if dataset and any(value is not None for value in chosen.values()):
        raise InputError("A dataset has its own episodes and split: leave out --episodes, --seed and --split.")
    if not dataset and (rate, tilt_deg) != (None, None):
        raise InputError("--rate and --tilt-deg go with --dataset.")
    if rate not in (None, *RATES):
        raise InputError(f"--rate is 1 or 10, not {rate}.")
    require_free([out / name for name in (SCORES, "scatter.png", "drift.png")] if out and not force else [])

    scores: poses.PoseScores | steps.StepScores
    if dataset:
        recorded, asker = read_warefly(dataset, rate), Asker(load_agent(agent))
        answers = steps.answer_all(asker, recorded, math.radians(TILT_DEG if tilt_deg is None else tilt_deg))
        scores = steps.score_steps(asker, agent, recorded, answers)
        files = plots.plot_files(answers, scores)
    else:
        plan = plan_run(make_arguments(agent=agent, **chosen))
        scores, files = poses.score_poses(Asker(load_agent(agent)), agent, plan), {}
    print(*map(one_line, scores.lines()), sep="\n")
    if latency := scores.latency:
        print(f"Latency: median {1000 * latency.median:.1f} ms, p95 {1000 * latency.p95:.1f} ms")
    out = out or new_folder("open-loop")
    write_files({out / name: content for name, content in {SCORES: scores.encode(), **files}.items()})
    print(one_line(f"Wrote {out}"))


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command("open-loop")(open_loop)
