"""A user's file as a module beneath this one.

There, a file called random.py neither shadows nor is shadowed by another module. The folders are kept in the
environment, so that a process which the plugin spawns can import it by the same name.
"""

import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

_FOLDERS = "FLYPROOF_PLUGIN_FOLDERS"
__path__ = [folder for folder in os.environ.get(_FOLDERS, "").split(os.pathsep) if folder]


def import_file(path: Path) -> ModuleType:
    """Run the file afresh, with its own folder on the path."""
    folder = str(path.parent)
    if folder not in sys.path:
        sys.path.append(folder)
    __path__[:] = dict.fromkeys([folder, *__path__])
    os.environ[_FOLDERS] = os.pathsep.join(__path__)
    spec = importlib.util.spec_from_file_location(f"{__name__}.{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Not through the bytecode cache, which misses an edit that keeps the file's size and its second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def is_shipped(module: str) -> bool:
    """Whether the module of that name is Flyproof's own."""
    return module.partition(".")[0] == "flyproof" and not module.startswith(f"{__name__}.")
