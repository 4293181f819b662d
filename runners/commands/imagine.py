"""`flyproof imagine`."""

from pathlib import Path
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError


def imagine(
    scenario: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="One scenario.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="K", help="The episode, or the first. Default: 0.")] = None,
    split: Annotated[str | None, typer.Option(metavar="test|val|train", help="Default: test.")] = None,
    opposite: Annotated[bool, typer.Option("--opposite", help="The opposite instruction.")] = False,
    score: Annotated[bool, typer.Option("--score", help="Score many episodes instead of showing one.")] = False,
    suite: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="With --score: a suite.")] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="With --score: seeds for each scenario.")] = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: the shipped diffwam.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .mp4 or .png, or .json with --score. Default: imagined.mp4.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write the video that diffwam's world model predicts for an episode, beside the simulator's."""
    from flyproof.agents.diffwam.agent import SHIPPED
    from flyproof.agents.weights import weights_hash
    from flyproof.runners.batch.options import make_arguments
    from flyproof.runners.batch.planning import episode_of, plan_run
    from flyproof.runners.new_files import require_free, write_files, write_png

    if (scenario is None) == (suite is None):
        raise InputError("Give --scenario, or --suite with --score; `flyproof list` shows the names.")
    if not score and (suite or episodes):
        raise InputError("--suite and --episodes go with --score.")
    out = out or (None if score else Path("imagined.mp4"))
    endings = (".json",) if score else (".mp4", ".png")
    if out and out.suffix.lower() not in endings:
        raise InputError(f"--out must name a {' or '.join(endings)} file, not {out}.")
    require_free([out] if out and not force else [])
    chosen = {"scenario": scenario, "suite": suite, "episodes": episodes if score else 1, "opposite": opposite}
    plan = plan_run(make_arguments(agent="diffwam", seed=seed, split=split, **chosen))
    drawn = (episode_of(key, plan.scenarios[key.source], plan.vehicle, None) for key in plan.keys)

    from flyproof.runners.imagining import dreams, pictures, scores

    network = dreams.load_world_model(weights or SHIPPED)
    if score:
        about = {"weights": weights_hash(weights or SHIPPED), "fingerprint": plan.fingerprint}
        found = scores.VideoScores.model_validate({**about, "by_motion": scores.score_videos(network, drawn)})
        print(*found.lines(), sep="\n")
        write_files({out: found.encode()} if out else {})
        return
    assert out is not None
    episode = next(drawn)
    opening = dreams.opening_of(episode)
    shown = episode.instruction, opening, dreams.dream(network, episode, opening.image)[1]
    if out.suffix.lower() == ".png":
        write_png(out, pictures.sheet(*shown), "imagine", force=force)
    else:
        write_files({out: pictures.video_file(*shown)})
    print(f"Wrote {out}")


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(imagine)
