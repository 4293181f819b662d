"""The tables whose header tells which program wrote them, and so their frame and units."""

import re
from dataclasses import replace
from itertools import pairwise

from flyproof.core.errors import InputError
from flyproof.scenarios.logs.choosing import choose_vehicle, refuse_unmatched
from flyproof.scenarios.logs.frames import NED, Y_UP, Z_UP
from flyproof.scenarios.logs.log import LogOptions
from flyproof.scenarios.logs.table import Header, split_line
from flyproof.scenarios.logs.text.columns import Column, Layout, find_layout
from flyproof.scenarios.logs.text.titles import SCALES, name_and_unit, read_title

TUM = ["t", "x", "y", "z", "qx", "qy", "qz", "qw"]
AIRSIM = {"timestamp", "posx", "posy", "posz", "qw", "qx", "qy", "qz"}
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[\d.,]*\d\.?(e[-+]?\d+)?|[-+]?(nan|inf)")
SI = {"length": "m", "angle": "rad"}


def layout_of(source: str, lines: list[str], header: Header, options: LogOptions) -> Layout | None:
    """None unless the table starts at this header. `lines` are the file's first."""
    names = header.names
    above = [split_line(line, header.delimiter) for line in lines[: header.line - 1]] if "frame" in names[:1] else []
    below = split_line(lines[header.line].lower(), header.delimiter) if header.line < len(lines) else []
    if any({"rigid body", "marker"} & set(map(str.lower, row)) for row in above):
        return _motive(source, header, above, options)
    if names[:2] == ["frame", "sub frame"]:
        return _vicon(source, header, above, below, options)
    if sum(bool(NUMBER.fullmatch(name)) for name in names) >= max(len(names) / 2, 2):
        return _headerless(source, header, options)
    if any("=" not in entry for entry in options.columns) and len(names) < len(options.columns):
        return None
    layout = find_layout(source, header, options)
    if layout is None:
        return None
    _take_units(layout, below)
    _tell_format(layout)
    if "vehicle" not in layout.columns:
        refuse_unmatched(source, options, layout.topic)
    return layout


def _take_units(layout: Layout, row: list[str]) -> None:
    """From the row below the header, if it is a row of units."""
    cells = [cell.strip("#()[] ") for cell in row] + [""] * len(layout.header.names)
    is_words = not any(NUMBER.fullmatch(cell) for cell in row)
    if is_words and any(cells[column.index] in SCALES.get(role, ()) for role, column in layout.columns.items()):
        for role, column in layout.columns.items():
            unit = "" if cells[column.index] in ("-", "1") or ":" in cells[column.index] else cells[column.index]
            layout.columns[role] = column._replace(unit=column.unit or unit)
        layout.header = replace(layout.header, line=layout.header.line + 1)


def _tell_format(layout: Layout) -> None:
    names = layout.header.names
    position = names[layout.columns[layout.position[0]].index]
    title = read_title(position)
    letters = {re.sub("[ _]", "", name) for name in names}
    if letters >= AIRSIM and ({"vehiclename", "imagefile"} & letters or layout.header.delimiter == "\t"):
        layout.format, layout.frame, layout.frame_assumed = "AirSim recording", NED, False
        layout.units = SI | {"time": "ms"}
    elif position.startswith("p_rs_r_x"):  # the pose of an inertial sensor whose x is up and whose z is forward
        layout.format, layout.frame_assumed, layout.units = "EuRoC", False, SI | {"time": "ns"}
    elif [name_and_unit(name)[0] for name in names[1:]] == ["tx", "ty", "tz", *TUM[4:]]:
        layout.format = "TUM"
    elif "__time" in names:
        layout.format, layout.sparse, layout.units = "PlotJuggler export", True, SI | {"time": "s"}
    elif "%time" in names:
        layout.format, layout.units = "rostopic echo -p", SI | {"time": "ns"}
    elif "height_above_takeoff" in position or any(name.startswith("height_above_takeoff") for name in names):
        layout.format = "Airdata CSV"
    elif re.search(r"pose[./_]position[./_]x|transform[./_]translation", position):
        layout.format, layout.units = "CSV of ROS messages", SI
    is_px4 = re.search(r"vehicle_(\w+_)?(odometry|local_position)", position) is not None
    if "timestampsample" in letters:
        layout.format, layout.units, is_px4 = "ulog2csv", SI | {"time": "us"}, True
    if layout.position[0] == "x" and (is_px4 or (title is not None and title.frame == "ned")):
        layout.frame, layout.frame_assumed = NED, False
    elif title is not None and title.frame == "enu":
        layout.frame_assumed = False
    if layout.columns.keys() >= {"ending", "ending_detail"} or layout.columns.keys() >= {
        "tilt",
        "clearance",
        "contact",
    }:
        layout.format, layout.frame_assumed, layout.units = "trajectory.csv", False, SI | {"time": "s"}


def _headerless(source: str, first_row: Header, options: LogOptions) -> Layout | None:
    """TUM, or the columns that the user names in order or by number."""
    width = len(first_row.names)
    is_tum = not options.columns and first_row.delimiter == " " and width == len(TUM)
    header = replace(first_row, line=first_row.line - 1, names=TUM if is_tum else [""] * width)
    layout = find_layout(source, header, options)
    if layout is not None:
        refuse_unmatched(source, options)
        names = {column.index: role for role, column in layout.columns.items()}
        layout.header = replace(header, names=[names.get(index, "") for index in range(width)])
        layout.format = "TUM" if is_tum else "CSV"
    return layout


def _motive(source: str, header: Header, above: list[list[str]], options: LogOptions) -> Layout | None:
    """OptiTrack's export. Rows above the header give each column's kind of object, its name and what it measures."""
    stated = dict(pairwise(cell.lower() for row in above for cell in row))
    rows = [row + [""] * len(header.names) for row in above if any(row)]
    measures = next((row for row in reversed(rows) if "position" in map(str.lower, row)), None)
    start = next((index for index, row in enumerate(rows) if {"rigid body", "marker"} & set(map(str.lower, row))), None)
    if measures is None or start is None or start + 1 >= len(rows):
        return None
    kinds, names = rows[start], rows[start + 1]
    has_bodies = "rigid body" in map(str.lower, kinds)
    objects: dict[str, dict[str, Column]] = {}
    for index, title in enumerate(header.names):
        prefix = {"position": "", "rotation": "q"}.get(measures[index].lower())
        if prefix is not None and title and (kinds[index].lower() == "rigid body" or not has_bodies):
            objects.setdefault(names[index], {}).setdefault(prefix + title[-1], Column(index))
    objects = {name: columns for name, columns in objects.items() if columns.keys() >= set("xyz")}
    if not objects:
        return None
    name = choose_vehicle(source, objects, options.vehicle)
    layout = Layout(header, objects[name] | {"t": Column(1, "s")}, ("x", "y", "z"), "Motive export", name, Y_UP)
    if "length units" in stated:
        layout.columns |= {axis: layout.columns[axis]._replace(unit=stated["length units"]) for axis in "xyz"}
    if "qx" in layout.columns and "qw" not in layout.columns:
        layout.no_heading = "its rotations are Euler angles; export them as quaternions"
    return layout


def _vicon(source: str, header: Header, above: list[list[str]], units: list[str], options: LogOptions) -> Layout | None:
    """Tracker's and Nexus's export: a line with the frame rate, one with the objects, the header and a row of units."""
    if not {"tx", "x"} & set(header.names):  # another section, such as a force plate's
        return None
    rows = [row for row in above if any(row)]
    rates = [f"{row[0].replace(',', '.')}hz" for row in rows if NUMBER.fullmatch(row[0]) and not any(row[1:])]
    rate = rates[-1] if rates else options.units.get("time", "")
    if not rate:
        raise InputError(f"{source}: this Vicon export states no frame rate; give it as in --units 100hz")
    labels = next((row for row in reversed(rows) if not any(row[:2])), []) + [""] * len(header.names)
    units = units + [""] * len(header.names)
    objects: dict[str, dict[str, Column]] = {}
    name, label, euler = "", "", False
    for index, title in enumerate(header.names):
        label = labels[index] or label
        parts = re.sub(r"(?i)^global angle\s*(\(.*?\))?\s*", "", label).split(":")
        name = ":".join(dict.fromkeys(parts))  # an object of one segment is written "drone:drone"
        if re.fullmatch(r"t?[xyz]|r[xyzw]", title):
            role = title[-1] if title[0] != "r" else title
            objects.setdefault(name, {}).setdefault(role, Column(index, units[index]))
            euler |= "euler" in label.lower()
    name = choose_vehicle(source, objects, options.vehicle)
    columns = objects[name] | {"t": Column(0, rate)}
    if not columns.keys() >= set("xyz"):
        return None
    if "rw" in columns:
        columns = {role.replace("r", "q"): column for role, column in columns.items()}
    has_units = not NUMBER.fullmatch(units[0])
    columns = columns if has_units else {role: Column(one.index, rate * (role == "t")) for role, one in columns.items()}
    layout = Layout(replace(header, line=header.line + has_units), columns, ("x", "y", "z"), "Vicon export", name, Z_UP)
    if euler and "rx" in columns:
        del columns["rx"]
        layout.no_heading = "its rotations are Euler angles; export them as helical angles or quaternions"
    return layout
