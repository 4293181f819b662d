"""Reading a log that is text."""

import re

from flyproof.core.errors import InputError
from flyproof.scenarios.logs.log import LogOptions, Track
from flyproof.scenarios.logs.table import first_lines, headers
from flyproof.scenarios.logs.text.columns import explain_missing
from flyproof.scenarios.logs.text.layouts import layout_of
from flyproof.scenarios.logs.text.px4_tables import is_px4_header, read_px4_tables
from flyproof.scenarios.logs.text.samples import Samples

TITLE = re.compile(r"[A-Za-z][A-Za-z ]*[,;\s]*")


def read_text(source: str, text: str, options: LogOptions) -> Track:
    """The first of the opening lines that is a header with a time and a position tells the format."""
    text = text.rstrip("\0\x1a")  # a card that lost power pads the file with zeros
    if not text or text.isspace():
        raise InputError(f"{source}: the file is empty")
    lines, candidates = first_lines(text), list(headers(text))
    for header in candidates:
        if is_px4_header(source, header) and (track := read_px4_tables(source, text, header, options)):
            return track
        if layout := layout_of(source, lines, header, options):
            if layout.format == "Vicon export":
                text = _first_section(text, layout.header.line)
            return Samples(source, text, layout, options).track()
    raise explain_missing(source, candidates, options)


def _first_section(text: str, start: int) -> str:
    """Nexus writes further tables below, each under a title such as Trajectories."""
    lines = text.splitlines(keepends=True)
    end = next((number for number in range(start, len(lines)) if TITLE.fullmatch(lines[number])), len(lines))
    return "".join(lines[:end])
