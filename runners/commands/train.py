"""`flyproof train`."""

from pathlib import Path
from typing import Annotated

import typer

train = typer.Typer(help="Train a reference policy from nothing.", no_args_is_help=True)

Out = Annotated[Path, typer.Option(help="Folder for data, checkpoints and weights. The same command resumes.")]
RecipeFile = Annotated[Path | None, typer.Option(help="YAML file of changes to the shipped recipe.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes that collect data. Default: all cores.")]


def register(app: typer.Typer) -> None:
    app.add_typer(train, name="train")


@train.command()
def diffwam(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The world model with self-play, then the readouts of diffwam and diffwam-flash."""
    _train("diffwam.recipe", out, recipe, workers)


@train.command()
def dreamfly(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The policy and LiteStop, on diffwam's frozen encoder."""
    _train("dreamfly.recipe", out, recipe, workers)


@train.command()
def warefly(out: Out, recipe: RecipeFile = None, workers: Workers = None) -> None:
    """The trunk, then each head on a dataset in the WareFly layout."""
    _train("warefly", out, recipe, workers)


def _train(module: str, out: Path, recipe: Path | None, workers: int | None) -> None:
    from importlib import import_module

    from flyproof.scenarios.files import load_yaml

    model = import_module(f"flyproof.runners.training.{module}")
    settings = load_yaml(recipe, model.Recipe) if recipe else model.Recipe()
    typer.echo(f"Wrote {model.train(settings, out, workers, typer.echo)}")


@train.command()
def ppo(
    out: Annotated[Path, typer.Option(help="Folder for the weights and their agent file. The same command resumes.")],
    scenario: Annotated[str, typer.Option(help="A scenario that names one object.")] = "land",
    steps: Annotated[int, typer.Option(min=1, help="Environment steps.")] = 160_000,
) -> None:
    """Train PPO on simulator state with the dense reward."""
    from flyproof.runners.training import ppo

    typer.echo(f"Fly it with --agent {ppo.train(ppo.Recipe(scenario=scenario, steps=steps), out, typer.echo)}")


@train.command()
def words(
    out: Annotated[Path, typer.Option(help="The safetensors file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace it if it exists.")] = False,
) -> None:
    """Derive the word vectors from all-MiniLM-L6-v2, which it downloads."""
    from flyproof.runners.new_files import require_free
    from flyproof.runners.training.word_vectors import derive_word_vectors

    require_free([] if force else [out])
    derive_word_vectors(out)
