"""The commands that make data and train."""

from pathlib import Path
from typing import Annotated, Any

import typer

from flyproof.cli.options import Force, run_options
from flyproof.core.errors import InputError, import_extra, unknown_name


@run_options("scenario", "suite", "episodes", "seed", "vehicle")
def collect(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset's folder. The same command resumes.")],
    split: Annotated[str, typer.Option(metavar="train|val|test")] = "train",
    layout: Annotated[str, typer.Option(metavar="lerobot|lerobot-v2.1|warefly")] = "lerobot",
    rate: Annotated[int, typer.Option(metavar="10|1", help="Frames a second. Only warefly comes at 1.")] = 10,
    image_size: Annotated[int, typer.Option(min=16, max=1024, help="Pixels a side; even.")] = 224,
    recoveries: Annotated[float, typer.Option(min=0, max=1, help="The share of flights pushed off the path.")] = 0.5,
    workers: Annotated[int | None, typer.Option(min=1, help="Default: all cores.")] = None,
    **chosen: Any,
) -> None:
    """Write the expert's demonstrations as a dataset to fine-tune on."""
    from rich.progress import Progress

    from flyproof.runners.batch.arguments import make_arguments
    from flyproof.runners.batch.planning import plan_run
    from flyproof.training.datasets import collecting

    if layout not in collecting.LAYOUTS:
        raise unknown_name("layout", layout, collecting.LAYOUTS)
    if rate != 10 and (rate, layout) != (1, "warefly"):
        raise InputError(f"--rate is 10, or 1 with --layout warefly, not {rate}.")
    if image_size % 2:
        raise InputError(f"--image-size must be even, not {image_size}.")
    plan = plan_run(make_arguments(agent="expert", split=split, **chosen))
    settings = collecting.Collection(
        episodes=plan.fingerprint, layout=layout, rate=rate, image_size=image_size, recoveries=recoveries
    )
    with Progress(transient=True) as bar:
        task = bar.add_task("Collecting", total=len(plan.keys))
        summary = collecting.collect(plan, settings, out, workers, lambda: bar.advance(task))
    typer.echo(summary)


train = typer.Typer(help="Train a reference policy from nothing.", no_args_is_help=True)

Out = Annotated[Path, typer.Option(help="Folder for data, checkpoints and weights. The same command resumes.")]
RecipeFile = Annotated[Path | None, typer.Option(help="YAML file of changes to the shipped recipe.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes that collect data. Default: all cores.")]


@train.command()
def reader(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The reader of instructions that the policies share, from all-MiniLM-L6-v2, which it downloads."""
    _train("language.recipe", out, recipe, workers)


@train.command()
def vision(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The detector and the recogniser that the policies share."""
    _train("vision.recipe", out, recipe, workers)


@train.command()
def diffwam(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The rewriter, the video model with self-play, then the readouts of diffwam and diffwam-flash."""
    _train("diffwam.recipe", out, recipe, workers)


@train.command()
def dreamfly(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The policy, then LiteStop."""
    _train("dreamfly.recipe", out, recipe, workers)


@train.command()
def warefly(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The trunk, then each action head."""
    _train("warefly", out, recipe, workers)


def _train(module: str, out: Path, recipe: Path | None, workers: int | None) -> None:
    from importlib import import_module

    from flyproof.core.settings import load_yaml

    for needed in ("torch", "onnxscript"):  # now, and not when the training is over
        import_extra(needed, "train")
    model = import_module(f"flyproof.training.{module}")
    settings = load_yaml(recipe, model.Recipe) if recipe else model.Recipe()
    typer.echo(f"Wrote {model.train(settings, out, workers, typer.echo)}")


@train.command()
def ppo(
    out: Annotated[Path, typer.Option(help="Folder for the weights and their agent file. The same command resumes.")],
    scenario: Annotated[str, typer.Option(help="A scenario that names one object.")] = "land",
    steps: Annotated[int, typer.Option(min=1, help="Environment steps.")] = 160_000,
) -> None:
    """Train PPO on simulator state with the dense reward."""
    import_extra("stable_baselines3", "rl")
    from flyproof.training import ppo

    typer.echo(f"Fly it with --agent {ppo.train(ppo.Recipe(scenario=scenario, steps=steps), out, typer.echo)}")


@run_options("seed", "split", "opposite")
def imagine(
    scenario: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="One scenario.")] = None,
    score: Annotated[bool, typer.Option("--score", help="Score many episodes instead of showing one.")] = False,
    suite: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="With --score: a suite.")] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="With --score: seeds for each scenario.")] = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: the shipped diffwam.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .mp4 or .png, or .json with --score. Default: imagined.mp4.")
    ] = None,
    force: Force = False,
    **chosen: Any,
) -> None:
    """Write the video that diffwam's world model predicts for an episode, beside the simulator's."""
    from flyproof.agents.agent import policy_seed
    from flyproof.agents.diffwam.agent import SHIPPED
    from flyproof.runners.batch.arguments import make_arguments
    from flyproof.runners.batch.planning import episode_of, plan_run
    from flyproof.runners.user_files import require_free, write_files, write_png

    if (scenario is None) == (suite is None):
        raise InputError("Give --scenario, or --suite with --score; `flyproof list` shows the names.")
    if not score and (suite or episodes):
        raise InputError("--suite and --episodes go with --score.")
    out = out or (None if score else Path("imagined.mp4"))
    endings = (".json",) if score else (".mp4", ".png")
    if out and out.suffix.lower() not in endings:
        raise InputError(f"--out must name a {' or '.join(endings)} file, not {out}.")
    require_free([out] if out and not force else [])
    chosen |= {"scenario": scenario, "suite": suite, "episodes": episodes if score else 1}
    plan = plan_run(make_arguments(agent="diffwam", **chosen))
    drawn = (episode_of(key, plan.scenarios[key.source], plan.vehicle, None) for key in plan.keys)

    from flyproof.training.video_prediction import features, footage, judge, pictures, predictions, scores

    model = predictions.WorldModel(weights or SHIPPED)
    if score:
        found = scores.VideoScores(
            weights=model.weights,
            fingerprint=plan.fingerprint,
            by_motion=scores.score_videos(model.predict, drawn),
            judge=judge.NAME,
            features=features.NAME,
        )
        print(*found.lines(), sep="\n")
        write_files({out: found.encode()} if out else {})
        return
    assert out is not None
    episode = next(drawn)
    first = footage.first_observation(episode)
    shown = episode, first, model.predict(first, policy_seed(episode))
    if out.suffix.lower() == ".png":
        write_png(out, pictures.sheet(*shown), "imagine", force=force)
    else:
        write_files({out: pictures.video_file(*shown)})
    print(f"Wrote {out}")
