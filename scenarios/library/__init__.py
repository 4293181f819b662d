"""The shipped scenario files, and how a name or a path leads to a file."""

from pathlib import Path

from flyproof.core.errors import unknown_name

SCENARIO_FOLDER = Path(__file__).parent


def names_in(folder: Path) -> list[str]:
    """The names of a folder's YAML files."""
    return sorted(path.stem for path in folder.glob("*.yaml"))


def is_path(name_or_path: str | Path) -> bool:
    """A bare word is a shipped name, even if the current folder has a file called that."""
    path = Path(name_or_path)
    return bool(path.suffix) or len(path.parts) > 1


def find_file(kind: str, name_or_path: str | Path, folder: Path) -> Path:
    """The user's file, or the shipped one of that name."""
    if is_path(name_or_path):
        return Path(name_or_path)
    if name_or_path not in names_in(folder):
        raise unknown_name(kind, str(name_or_path), names_in(folder))
    return folder / f"{name_or_path}.yaml"
