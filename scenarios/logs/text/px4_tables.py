"""PX4's topics as tables: the files that ulog2csv writes, and PlotJuggler's export of a ULog."""

import re
from pathlib import Path

from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.logs import px4
from flyproof.scenarios.logs.choosing import choose_topic, refuse_unmatched, words_of
from flyproof.scenarios.logs.log import LogOptions, Track
from flyproof.scenarios.logs.table import Header, Table, headers
from flyproof.scenarios.logs.text.clock import read_clock
from flyproof.scenarios.logs.text.columns import by_group
from flyproof.scenarios.logs.trajectory import MAX_TEXT_BYTES

FILE_NAME = re.compile(rf"(.*){px4.POSITION}_0(\.\w+)")


def is_px4_header(source: str, header: Header) -> bool:
    if FILE_NAME.fullmatch(source) and {"x", "y", "z"} <= set(header.names):
        return True
    return bool(_prefixes(header))


def _prefixes(header: Header) -> list[str]:
    """What comes before the fields' names, for each estimate in the table."""
    flagged = {name[: -len("z_valid")] for name in header.names if name.endswith(("z_valid", "z valid"))}
    flagged |= {name[:-1] for name in header.names if name[:-2].endswith(px4.POSITION)}
    return [start for start in sorted(flagged) if all(start + axis in header.names for axis in "xyz")]


def read_px4_tables(source: str, text: str, header: Header, options: LogOptions) -> Track | None:
    """ulog2csv writes a file a topic, so those beside this one are read too. None if the user wants other columns."""
    prefixes = _prefixes(header)
    clocks = by_group(source, header, options)[""]
    if "t" not in clocks or any(not entry.startswith("t=") for entry in options.columns):
        return None
    prefix = ""
    if any(prefixes):
        asked = options.topic is None or any(words_of(options.topic) in words_of(name) for name in prefixes)
        if not asked:
            return None
        own = [name for name in prefixes if px4.POSITION in name and "groundtruth" not in name]
        ranks = {name.rstrip("/._"): int(name not in own) for name in prefixes}
        chosen = choose_topic(source, ranks, options)
        prefix = next(name for name in prefixes if name.rstrip("/._") == chosen)
    refuse_unmatched(source, options, prefix)
    starts = {px4.POSITION: prefix}
    if px4.POSITION in prefix:
        starts |= {name: prefix.replace(px4.POSITION, name) for name in px4.FIELDS if name != px4.POSITION}
    columns = {name: _fields(header, start, name) for name, start in starts.items()}
    wanted = [clocks["t"].index, *(index for fields in columns.values() for index in fields.values())]
    table = Table(source, text, header, wanted, untidy=True, decimal_mark=options.decimal_mark)
    topics = {name: {key: table.readings(index) for key, index in one.items()} for name, one in columns.items() if one}
    local = topics[px4.POSITION]
    local |= {axis: table.numbers(columns[px4.POSITION][axis], missing=True) for axis in "xyz"}
    usual = {"__time": "s", "timestamp": "us"}.get(header.names[clocks["t"].index])
    time, clock = read_clock(table, {"t": clocks["t"]}, px4.positions(local), options.units.get("time"), usual)
    for topic in topics.values():
        topic["time"] = time
    found = {name: [topic] for name, topic in topics.items()}
    if not prefix and (parts := FILE_NAME.fullmatch(source)):
        found |= {name: _beside(parts, name, options) for name in px4.FIELDS if name != px4.POSITION}
    track = px4.track_of(f"PlotJuggler export, {prefix.rstrip('/._')}" if prefix else "ulog2csv", found)
    track.units, track.fault, track.sparse = f"{clock}, m, rad", table.fault, bool(prefix)
    return track


def _fields(header: Header, prefix: str, topic: str) -> dict[str, int]:
    keys = {px4.field_name(name[len(prefix) :]): i for i, name in enumerate(header.names) if name.startswith(prefix)}
    return {key: index for key, index in keys.items() if key in px4.FIELDS[topic]}


def _beside(parts: re.Match[str], name: str, options: LogOptions) -> list[px4.Topic]:
    found = []
    for path in (path for number in range(4) if (path := Path(f"{parts[1]}{name}_{number}{parts[2]}")).is_file()):
        text = decode_text(read_limited(path, MAX_TEXT_BYTES))
        header = next((one for one in headers(text) if "timestamp" in one.names), None)
        if header is not None:
            columns = _fields(header, "", name) | {"time": header.names.index("timestamp")}
            table = Table(str(path), text, header, columns.values(), untidy=True, decimal_mark=options.decimal_mark)
            topic = {key: table.readings(index) for key, index in columns.items()}
            found.append(topic | {"time": topic["time"] / 1e6})
    return found
