"""The commands about scenarios, sites and simulators."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flyproof.cli.options import Force
from flyproof.core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from flyproof.scenarios.episode import Episode

site = typer.Typer(help="Make and check a fixed site: your own building.")
Rows = Iterable[tuple[str, str]]


def _agents() -> Rows:
    from flyproof.agents.registry import AGENTS, load_agent

    for name in AGENTS.names():
        try:
            card = load_agent(name).card
        except InputError as error:  # one that is broken, or needs an agent file, should not hide the rest
            yield name, str(error)
        else:
            yield name, card.description + (" Sees the simulator's truth." if card.sees_truth else "")


def _scenarios() -> Rows:
    from flyproof.scenarios.scenario import load_scenario, scenario_names

    return [(name, load_scenario(name).summary) for name in scenario_names()]


def _suites() -> Rows:
    from flyproof.scenarios.suite import load_suite, suite_names

    for name in suite_names():
        suite = load_suite(name)
        yield name, f"{sum(len(list(entry.episodes())) for entry in suite.entries)} episodes. {suite.summary}"


def _disturbances() -> Rows:
    from flyproof.scenarios.disturbance import Disturbance

    return [
        (name, f"{field.description} (default {field.default:g})") for name, field in Disturbance.model_fields.items()
    ]


def _vehicles() -> Rows:
    from flyproof.scenarios.vehicle import load_vehicle, vehicle_names

    for vehicle in map(load_vehicle, vehicle_names()):
        yield vehicle.name, f"{vehicle.mass:g} kg, {2 * vehicle.radius:g} m across, up to {vehicle.max_speed:g} m/s"


def _registered(kind: str) -> Rows:
    from flyproof.core.registry import Registry

    return [(name, "") for name in Registry(kind, f"flyproof.{kind}").names()]


_KINDS: dict[str, Callable[[], Rows]] = {
    "agents": _agents,
    "scenarios": _scenarios,
    "suites": _suites,
    "disturbances": _disturbances,
    "vehicles": _vehicles,
    **{kind: partial(_registered, kind) for kind in ("executors", "backends", "tasks", "checks", "rules")},
}


def list_names(kind: Annotated[str | None, typer.Argument(help=f"Only one of: {', '.join(_KINDS)}.")] = None) -> None:
    """Show the names that `flyproof run`, scenario files and task files take."""
    if kind is not None and kind not in _KINDS:
        raise unknown_name("kind", kind, _KINDS)
    sections = []
    for each in [kind] if kind else _KINDS:
        lines = [f"  {name:15} {' '.join(text.split())}".rstrip() for name, text in _KINDS[each]()]
        sections.append("\n".join([each.capitalize(), *lines]))
    print("\n\n".join(sections))


def preview(
    scenario: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A scenario.")],
    episodes: Annotated[int, typer.Option(min=1, max=60, metavar="N", help="How many seeds.")] = 6,
    seed: Annotated[int, typer.Option(min=0, metavar="K", help="The first seed.")] = 0,
    split: Annotated[str, typer.Option(metavar="train|val|test")] = "val",
    vehicle: Annotated[str, typer.Option(metavar="NAME|FILE")] = "default",
    out: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Default: NAME-preview.png.")] = None,
    force: Force = False,
) -> None:
    """Draw a scenario's start views, instructions and reference flights, and say whether they can be flown.

    Exit code 0: the expert flew every one. 1: it could not fly some. 2: bad input, or no valid layout.
    """
    from typing import cast

    from flyproof.runners.preview import all_words, draw_sheet, try_seeds
    from flyproof.runners.user_files import require_own_png, write_png
    from flyproof.scenarios.episode import Split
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
        print(f"seed {card.episode.seed}: {all_words(card.episode)}")
        for fault in card.faults:
            print(f"  FAULT: {fault}")
    sound = sum(not card.faults for card in cards)
    print(f"{sound} of {len(cards)} can be flown. Sheet: {out}")
    raise typer.Exit(0 if sound == len(cards) else 1)


@site.command("import")
def import_(
    source: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="glTF, OBJ, COLLADA, STL, USD, PLY, PCD, a Gazebo world or a ROS map."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="SITE.yaml", help="Its scene (.npz), plan and view (.png) go beside it.")
    ],
    units: Annotated[str, typer.Option(metavar="m|cm|mm|in|ft", help="Default: as the file states.")] = "",
    up: Annotated[str, typer.Option(metavar="z|y|x|-z|-y|-x", help="The axis that points up. Default: likewise.")] = "",
    cell: Annotated[float, typer.Option(metavar="METRES", help="The side of the grid's cubes.")] = 0.1,
    floor: Annotated[
        float | None, typer.Option(metavar="METRES", help="The floor's height. Default: the lowest broad level.")
    ] = None,
    origin: Annotated[tuple[float, float], typer.Option(metavar="X Y", help="Metres; becomes 0 0.")] = (0.0, 0.0),
    crop: Annotated[
        tuple[float, float, float, float] | None, typer.Option(metavar="X0 X1 Y0 Y1", help="Keep only this; metres.")
    ] = None,
    height: Annotated[float | None, typer.Option(metavar="METRES", help="Of a ROS map's walls. Default: 3.")] = None,
    boxes: Annotated[bool, typer.Option("--boxes", help="Keep coloured boxes in place of triangles.")] = False,
    force: Force = False,
) -> None:
    """Turn a model, a map or a point cloud of a building into a site."""
    from flyproof.runners.sites import write_site
    from flyproof.scenarios.sites.importing import ImportOptions

    options = ImportOptions(units.lower() or None, up.lower() or None, cell, floor, origin, crop, boxes, height)
    print(write_site(source, options, out, force))


@site.command()
def check(
    site_file: Annotated[Path, typer.Argument(metavar="SITE.yaml")],
    vehicle: Annotated[str, typer.Option(metavar="NAME|FILE")] = "default",
    plan: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw its targets and starts.")] = None,
    force: Force = False,
) -> None:
    """Say which tasks can be flown on each target, with their default settings, and why the others cannot."""
    from flyproof.runners.sites import describe_targets, draw_plan
    from flyproof.runners.user_files import require_free, write_files
    from flyproof.scenarios.sites.fixed import load_site
    from flyproof.scenarios.vehicle import load_vehicle

    if plan and plan.suffix.lower() != ".png":
        raise InputError(f"--plan must name a .png file, not {plan}.")
    if plan and not force:
        require_free([plan])
    loaded, flown = load_site(site_file), load_vehicle(vehicle)
    if plan:
        write_files({plan: draw_plan(loaded)})
    for line in describe_targets(loaded, flown):
        print(line)


def _usd(episode: "Episode", out: Path) -> dict[Path, bytes]:
    from flyproof.core.errors import import_extra

    import_extra("pxr", "usd")
    from flyproof.envs.usd.export import usd_files

    return usd_files(episode, out)


def _ply(episode: "Episode", out: Path) -> dict[Path, bytes]:
    from flyproof.envs.ply import ply_files
    from flyproof.scenarios.reference import Progress
    from flyproof.scenarios.tasks.validity import LONGEST

    flight = episode.reference.rollout(episode.start, 0.0, Progress(), LONGEST)
    return ply_files(out, episode.scene, flight, episode.vehicle)


def _recorded(folder: Path, out: Path) -> tuple[dict[Path, bytes], str]:
    """The files for a flight that a run recorded, and its instruction."""
    from flyproof.envs.ply import ply_files
    from flyproof.runners.records import EpisodeRecord
    from flyproof.runners.records.episode import RESULT

    if not (folder / RESULT).exists():
        raise InputError(f"{folder} is not an episode's folder, such as RUN/episodes/orbit-0000.")
    if out.suffix.lower() != ".ply":
        raise InputError("A recorded episode is written as .ply; for USD, name its scenario and --seed.")
    record = EpisodeRecord(folder)
    if record.result.outcome == "error":
        raise InputError(f"Episode {record.result.id} has no flight to export: {record.result.reason}")
    return ply_files(out, record.scene, record.flight, record.setup.vehicle), record.task.instruction or ""


FORMATS: dict[str, Callable[["Episode", Path], dict[Path, bytes]]] = {
    ".usd": _usd,
    ".usda": _usd,
    ".usdc": _usd,
    ".usdz": _usd,
    ".ply": _ply,
}
"""The output's suffix -> what gives the files to write, and their content."""


def export(
    source: Annotated[str, typer.Argument(metavar="NAME|FILE|DIR", help="A scenario, or a run's episodes/ID.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help=f"Its suffix picks the format: {', '.join(FORMATS)}.")],
    seed: Annotated[int, typer.Option(min=0, metavar="K")] = 0,
    split: Annotated[str, typer.Option(metavar="train|val|test")] = "test",
    opposite: Annotated[bool, typer.Option("--opposite", help="The episode with the contrary instruction.")] = False,
    vehicle: Annotated[str, typer.Option(metavar="NAME|FILE")] = "default",
    force: Force = False,
) -> None:
    """Write one episode for other tools.

    USD has physics, textures, lights, cameras and moving workers. PLY is three files: scene, path and fused depth.
    """
    from typing import cast

    from flyproof.core.escaping import one_line
    from flyproof.runners.user_files import require_free, write_files
    from flyproof.scenarios.episode import Split
    from flyproof.scenarios.scenario import load_scenario, make_episode, scenario_names
    from flyproof.scenarios.vehicle import load_vehicle

    suffix = out.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"--out must end in one of {', '.join(FORMATS)}, and {out} does not.")
    if Path(source).is_dir() and source not in scenario_names():
        if (seed, split, opposite, vehicle) != (0, "test", False, "default"):
            raise InputError("A recorded episode takes no --seed, --split, --opposite or --vehicle.")
        files, instruction = _recorded(Path(source), out)
    else:
        episode = make_episode(
            load_scenario(source), seed, cast(Split, split), opposite=opposite, vehicle=load_vehicle(vehicle)
        )
        files, instruction = FORMATS[suffix](episode, out), episode.instruction
    if not force:
        require_free(files)
    write_files(files)
    print(f"{', '.join(map(str, files))}: {one_line(instruction)}")


def airsim_settings(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write settings.json and swatches/.")],
    width: Annotated[int, typer.Option(min=128, max=4096, help="Of the pictures; at least the agent's.")] = 256,
    height: Annotated[int, typer.Option(min=128, max=4096, help="Of the pictures.")] = 256,
    host: Annotated[str, typer.Option(help="The address AirSim listens on. It has no password.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="Give each simulator on one machine its own.")] = 41451,
) -> None:
    """Write the files that AirSim, Colosseum or Cosys-AirSim needs for `--backend airsim`."""
    from flyproof.envs.backends.airsim.installation import simulator_settings, write_swatches

    path = folder / "settings.json"
    text = json.dumps(simulator_settings(host, port, width, height), indent=2) + "\n"
    try:
        if path.exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path} exists with other settings: remove it, or choose another folder.")
        write_swatches(folder / "swatches")
        path.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error}") from error
    print(f'Wrote {path} and {folder / "swatches"}. Start the simulator with -settings="{path.resolve()}", then run:')
    print(f"  flyproof doctor --backend airsim://{host}:{port}")
