"""Which columns of a table hold the flight."""

from dataclasses import dataclass, field
from typing import NamedTuple

from flyproof.core.errors import InputError
from flyproof.scenarios.logs import trajectory
from flyproof.scenarios.logs.choosing import choose_topic, listed, words_of
from flyproof.scenarios.logs.frames import Z_UP, Frame
from flyproof.scenarios.logs.log import LogOptions
from flyproof.scenarios.logs.table import Header
from flyproof.scenarios.logs.text.titles import SCALES, name_and_unit, read_title

POSITIONS = (  # the ways to give a position, in order of preference
    ("x", "y", "z"),
    *(("north", "east", height) for height in ("down", "up", "alt", "amsl")),
    *(("lat", "lon", height) for height in ("up", "z", "alt", "amsl")),
    *(("x", "y", height) for height in ("down", "up", "alt")),
)
HEIGHTS = tuple((height,) for height in ("z", "down", "up", "alt", "amsl"))
CLOCKS = ("t", "stamp", "stamp_s", "stamp_ns")
NAMES = "t, x, y, z, north, east, down, up, lat, lon, alt, yaw, heading, qx, qy, qz, qw, vehicle, voltage, current"


class Column(NamedTuple):
    index: int  # type: ignore[assignment]
    unit: str = ""


@dataclass
class Layout:
    """A table's columns by role, and what its format says of them."""

    header: Header
    columns: dict[str, Column]
    position: tuple[str, ...]  # the roles that give it
    format: str = "CSV"
    topic: str = ""
    frame: Frame = Z_UP
    frame_assumed: bool = True
    units: dict[str, str] = field(default_factory=dict)  # by quantity, where the format fixes them
    nose: str | None = None
    no_heading: str = ""
    sparse: bool = False


def by_group(source: str, header: Header, options: LogOptions) -> dict[str, dict[str, Column]]:
    """Each group's columns by role. Those that `--columns` names are in the group with no name."""
    named = _named(source, header, options)
    taken = {column.index for column in named.values()}
    titles = [(title, index) for index, cell in enumerate(header.names) if (title := read_title(cell))]
    groups: dict[str, dict[str, Column]] = {"": {}}
    # A quantity may be given more than once. A stated unit is better than none.
    for title, index in sorted(titles, key=lambda one: (one[0].rank, one[0].unit not in SCALES.get(one[0].role, ()))):
        if index not in taken:
            groups.setdefault(title.group, {}).setdefault(title.role, Column(index, title.unit))
    for way in POSITIONS:
        if named.keys() & set(way[:2]):  # another way to give it must not win
            rivals = {role for other in POSITIONS if other[0] != way[0] for role in other[:2]} - named.keys()
            groups[""] = {role: column for role, column in groups[""].items() if role not in rivals}
    if "t" in named:
        groups = {
            key: {role: one for role, one in group.items() if role not in CLOCKS} for key, group in groups.items()
        }
    groups[""] |= named
    return groups


def _named(source: str, header: Header, options: LogOptions) -> dict[str, Column]:
    named = {}
    for place, entry in enumerate(options.columns):
        name, equals, wanted = (part.strip().lower() for part in entry.partition("="))
        if not equals and name in ("", "_", "-"):
            continue
        title = read_title(name)
        if title is None:
            raise InputError(
                f"--columns: {name!r} is not a quantity. Choose from: {NAMES}, or one of trajectory.csv's."
            )
        found = [index for index, cell in enumerate(header.names) if cell == wanted]
        found = found or [
            index for index, cell in enumerate(header.names) if name_and_unit(cell)[0] == words_of(wanted)
        ]
        index = place if not equals else found[0] if found else int(wanted) - 1 if wanted.isdecimal() else -1
        if 0 <= index < len(header.names):
            own = read_title(header.names[index])
            stated = own.unit if own else name_and_unit(header.names[index])[1]
            suffix = words_of(header.names[index]).rpartition("_")
            stated = stated or (suffix[2] if suffix[0] and suffix[2] in SCALES.get(title.role, ()) else "")
            named[title.role] = Column(index, title.unit or stated)
    return named


def position_roles(columns: dict[str, Column], height_only: bool) -> tuple[str, ...]:
    """Empty if these columns give no position."""
    return next((way for way in (*POSITIONS, *HEIGHTS * height_only) if all(role in columns for role in way)), ())


def find_layout(source: str, header: Header, options: LogOptions) -> Layout | None:
    """None unless this header has a time and a position."""
    groups = by_group(source, header, options)
    placed = {key: way for key, group in groups.items() if (way := position_roles(group, options.height_only))}
    if not placed and options.topic is None:  # such as gps_lat and gps_lon with a plain alt
        placed = {
            key: way for key, group in groups.items() if key and (way := position_roles(groups[""] | group, False))
        }
        placed = {key: way for key, way in placed.items() if way[0] in groups[key]}
    if not placed or not any(role in group for group in groups.values() for role in CLOCKS[:3]):
        return None
    if "" in placed and (options.topic is None or len(placed) == 1):
        topic = ""
    else:
        shown = {_shown(header, groups[key][way[0]], key): key for key, way in placed.items() if key}
        ranks = {name: 0 if placed[key][0] != "lat" else 1 for name, key in shown.items()}
        topic = shown[choose_topic(source, ranks, options)]
    columns = dict(groups[""])
    for key in sorted(groups, key=len):  # a message's header, and its other fields, are higher up the same branch
        branch = key.removesuffix("header").removesuffix("_")
        if key and f"{topic}_".startswith(f"{branch}_" if branch else ""):
            columns |= groups[key]
    if not any(role in columns for role in CLOCKS[:3]):
        return None
    _refuse_twins(source, header, columns, placed[topic], options)
    layout = Layout(header, columns, placed[topic])
    layout.topic = _shown(header, columns[placed[topic][0]], topic) if topic else ""
    return layout


def _shown(header: Header, column: Column, group: str) -> str:
    """A group's name as the header spells it."""
    title = header.names[column.index]
    ends = (end for end in range(1, len(title) + 1) if words_of(title[:end]) == group)
    return title[: next(ends, len(title))]


def _refuse_twins(
    source: str, header: Header, columns: dict[str, Column], position: tuple[str, ...], options: LogOptions
) -> None:
    named = _named(source, header, options)
    for role in (role for role in ("t", *position, "yaw") if role in columns and role not in named):
        first = columns[role].index
        for index, cell in enumerate(header.names):
            if index != first and cell == header.names[first]:
                place = f"{source}, line {header.line}"
                advice = f"choose with --columns {role}={first + 1} or {role}={index + 1}"
                raise InputError(f"{place}: columns {first + 1} and {index + 1} are both {role}; {advice}")


def explain_missing(source: str, candidates: list[Header], options: LogOptions) -> InputError:
    """The error for a file in which no line is a header."""

    def missing(header: Header) -> list[str]:
        roles = {role for group in by_group(source, header, options).values() for role in group}
        ways = [[role for role in way if role not in roles] for way in POSITIONS]
        return ([] if roles & set(CLOCKS[:3]) else ["t"]) + min(ways, key=len)

    nearest = min(candidates, key=lambda header: len(missing(header)))
    lacking = missing(nearest) or list(trajectory.REQUIRED[1:])
    if len(lacking) < len(trajectory.REQUIRED):
        example = ",".join(f"{role}=TITLE" for role in lacking)
        return InputError(
            f"{source}, line {nearest.line}: no column named {' or '.join(lacking)}; "
            f"say which with --columns {example}. It has: {listed([name for name in nearest.names if name])}"
        )
    return InputError(
        f"{source}: no header with a time and a position, and no known format; name the columns with "
        "--columns t=TITLE,x=TITLE,y=TITLE,z=TITLE, or with --columns t,x,y,z if there is no header"
    )
