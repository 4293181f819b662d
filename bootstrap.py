"""Run Python in this checkout's `.venv`, first making it and installing the pinned versions if that is needed.

python3 bootstrap.py runners/closed_loop.py --agent diffwam --scenario orbit
python3 bootstrap.py --train              # --train adds torch, for `.venv/bin/flyproof train`
python3 bootstrap.py --dev -m pytest      # --dev adds every extra, and the test and lint tools
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = ["", "[train]", "[dev]"]  # each holds those before it


def install(extras: str) -> None:
    """Does nothing, and needs no network, when the pins are those last installed."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(pins + bytes(ROOT)).hexdigest()
    stamp = VENV / "installed.txt"
    if stamp.exists() and stamp.read_text() in {digest + each for each in EXTRAS[EXTRAS.index(extras) :]}:
        return
    print(f"Setting up {VENV} ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", f".{extras}"]
    if subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("Set-up failed: see pip's message above.")
    stamp.write_text(digest + extras)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked
        sys.exit(f"Flyproof needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    chosen = arguments[:1] in (["--train"], ["--dev"])
    install(f"[{arguments[0][2:]}]" if chosen else "")
    command = [str(PYTHON), *arguments[chosen:]]
    if len(command) == 1:
        return
    if os.name == "nt":  # exec there returns to the prompt before the program ends
        sys.exit(subprocess.run(command).returncode)
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
