"""flyproof score"""

import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flyproof.cli.options import Force
from flyproof.core.errors import InputError

if TYPE_CHECKING:
    from flyproof.core.frames import Pose
    from flyproof.scenarios.vehicle import Vehicle


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


def _reading(help: str, metavar: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="For a log that does not say")


def score(
    flights: Annotated[
        list[Path],
        typer.Argument(metavar="FLIGHT...", help="Logs: tables, PX4, ArduPilot, MAVLink, ROS bags, motion capture."),
    ],
    task: Annotated[Path | None, typer.Option(metavar="TASK.yaml", help="The stages to judge them by.")] = None,
    site: Annotated[
        Path | None, typer.Option(metavar="SITE.yaml", help="The building that they flew in: a site or a scene.npz.")
    ] = None,
    vehicle: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Which of several in a log; or a vehicle or its YAML file, for hull and cameras. Repeat for both.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON a flight.")] = False,
    picture: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Draw each flight against the task: a .png file, or a folder.")
    ] = None,
    start: Annotated[float | None, typer.Option("--from", help="Skip this many seconds of each log.")] = None,
    stop: Annotated[float | None, typer.Option("--to", help="Stop this many seconds after each log's start.")] = None,
    height_only: Annotated[
        bool, typer.Option("--height-only", help="For a log with no horizontal position: take x and y to be 0.")
    ] = False,
    columns: Annotated[
        list[str] | None, _reading("Such as t=Zeit,z=Alt, by title or number; with no header, t,x,y,z.", "LIST")
    ] = None,
    frame: Annotated[str | None, _reading("z-up, ned, y-up, optical, unity, unreal, or x,-z,y.", "NAME")] = None,
    units: Annotated[list[str] | None, _reading("For columns that state none, such as ms,ft,deg.", "LIST")] = None,
    topic: Annotated[str | None, _reading("Which topic or message holds the position.", "NAME")] = None,
    nose: Annotated[str | None, _reading("The body's forward axis, such as z or -y.", "AXIS")] = None,
    decimal_mark: Annotated[DecimalMark | None, _reading('Settles whether "5,000" is five.')] = None,
    offset: Annotated[
        str | None, _reading("Where its origin is in the task's frame, in metres and degrees.", "X,Y,Z[,YAW]")
    ] = None,
    uav_flow: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="UAV-Flow's repository, in place of --task. FLIGHT is a folder of results."),
    ] = None,
    force: Force = False,
) -> None:
    """Judge recorded flights against a task. Exits with 0 if all passed, 1 if some failed, 2 for bad input."""

    if uav_flow is not None:
        for_logs = (task, site, vehicle, start, stop, columns, frame, units, topic, nose, decimal_mark, offset)
        if any(option is not None for option in for_logs) or height_only or len(flights) != 1:
            raise InputError("--uav-flow takes one folder of results, and no option but --json, --picture and --force.")
        from flyproof.cli.score_logs import score_benchmark

        raise typer.Exit(score_benchmark(flights[0], uav_flow, as_json, picture, force))
    if task is None:
        raise InputError("Missing option '--task' (or '--uav-flow' for a folder of UAV-Flow results).")
    from flyproof.cli.score_logs import Scoring, score_logs
    from flyproof.scenarios.logs import LogOptions
    from flyproof.scenarios.logs.frames import axis, parse_frame
    from flyproof.scenarios.logs.units import parse_units

    if nose is not None:
        axis(nose.lower())
    airframe, name = _vehicles(vehicle or [])
    options = LogOptions(
        columns=_items(columns),
        frame=None if frame is None else parse_frame(frame),
        units=parse_units(_items(units)),
        topic=topic,
        vehicle=name,
        nose=nose and nose.lower().lstrip("+"),
        decimal_mark=None if decimal_mark is None else "." if decimal_mark == DecimalMark.POINT else ",",
        height_only=height_only,
    )
    scoring = Scoring(task, options, start, stop, _offset(offset), site, airframe)
    raise typer.Exit(score_logs(flights, scoring, as_json, picture, force))


def _items(lists: list[str] | None) -> tuple[str, ...]:
    return tuple(item.strip() for items in lists or () for item in items.split(","))


def _vehicles(names: list[str]) -> tuple["Vehicle | None", str | None]:
    """The airframe, and the name to look for in the log. Given two, the first that can be an airframe is one."""
    from flyproof.scenarios.vehicle import load_vehicle, vehicle_names

    files = [name for name in names if Path(name).suffix.lower() in (".yaml", ".yml")]
    airframe = next(iter(files or [name for name in names if name in vehicle_names()]), None)
    others = list(names)
    if airframe is not None:
        others.remove(airframe)
    if len(others) > 1:
        raise InputError("--vehicle takes one name from the log, and one shipped vehicle or YAML file.")
    return None if airframe is None else load_vehicle(airframe), next(iter(others), None)


def _offset(text: str | None) -> "Pose":
    from flyproof.core.frames import Pose

    try:
        numbers = [float(item) for item in (text or "0,0,0").split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in (3, 4) or not all(map(math.isfinite, numbers)):
        raise InputError(f"--offset is {text!r}, but should be X,Y,Z or X,Y,Z,YAW in metres and degrees.")
    x, y, z, yaw = [*numbers, 0.0][:4]
    return Pose(x, y, z, math.radians(yaw))
