"""`flyproof preview`."""

from pathlib import Path
from typing import Annotated

import typer


def preview(
    scenario: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A scenario.")],
    episodes: Annotated[int, typer.Option(min=1, max=60, metavar="N", help="How many seeds.")] = 6,
    seed: Annotated[int, typer.Option(min=0, metavar="K", help="The first seed.")] = 0,
    split: Annotated[str, typer.Option(metavar="train|val|test")] = "val",
    vehicle: Annotated[str, typer.Option(metavar="NAME|FILE")] = "default",
    out: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Default: NAME-preview.png.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that this command did not write.")] = False,
) -> None:
    """Draw a scenario's start views, instructions and reference flights, and say whether they can be flown.

    Exit code 0: the expert flew every one. 1: it could not fly some. 2: bad input, or no valid layout.
    """
    from typing import cast

    from flyproof.runners.new_files import require_own_png, write_png
    from flyproof.runners.preview import draw_sheet, try_seeds
    from flyproof.scenarios.episode import Split
    from flyproof.scenarios.errors import InputError
    from flyproof.scenarios.scenario import load_scenario
    from flyproof.scenarios.vehicle import load_vehicle

    loaded = load_scenario(scenario)
    out = out or Path(f"{loaded.name}-preview.png")
    if out.suffix.lower() != ".png":
        raise InputError(f"--out must name a .png file, not {out}.")
    if not force:
        require_own_png(out, "preview")
    cards = try_seeds(loaded, range(seed, seed + episodes), cast(Split, split), load_vehicle(vehicle))
    write_png(out, draw_sheet(cards), "preview", force=force)
    for card in cards:
        print(f"seed {card.episode.seed}: {card.episode.instruction}")
        for fault in card.faults:
            print(f"  FAULT: {fault}")
    sound = sum(not card.faults for card in cards)
    print(f"{sound} of {len(cards)} can be flown. Sheet: {out}")
    raise typer.Exit(0 if sound == len(cards) else 1)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(preview)
