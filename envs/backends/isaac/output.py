"""Finding why Isaac Sim failed in what it printed. Kit names the cause early, and then prints much more."""

import re
import shutil
import tempfile
from contextlib import suppress
from typing import IO

LICENCE = "It is waiting for you to accept NVIDIA's licence: start Isaac Sim once yourself, since Flyproof does not."
ERRORS = 3  # different ones that are quoted
QUOTED = 300  # characters of each, or of its last words

_ERROR = re.compile(r"\[(?:Error|Fatal)\] (.+)")
_KIT_LOG = re.compile(r"Logging to file: (.+)")


def diagnose(output: IO[bytes]) -> str:
    """Sentences that give the cause, and where the whole output has been kept. Empty if it printed nothing."""
    errors: dict[str, None] = {}
    last, kit_log, asks_licence = "", "", False
    output.seek(0)
    for line in (" ".join(each.decode(errors="replace").split()) for each in output):
        last = f"{last} {line}".strip()[-QUOTED:]
        asks_licence |= "accept the EULA?" in line
        if len(errors) < ERRORS and (found := _ERROR.search(line)):
            errors[found[1][:QUOTED]] = None
        if found := _KIT_LOG.search(line):
            kit_log = found[1]
    if not last:
        return ""
    said = [f"Its first errors: {' | '.join(errors)}" if errors else f"Its last output: {last}"]
    if asks_licence and not errors:
        said = [LICENCE]
    with suppress(OSError), tempfile.NamedTemporaryFile(prefix="isaac-sim-", suffix=".log", delete=False) as kept:
        output.seek(0)
        shutil.copyfileobj(output, kept)
        said.append(f"(All its output is in {kept.name}" + (f" and Kit's log is {kit_log})" if kit_log else ")"))
    return " ".join(said)
