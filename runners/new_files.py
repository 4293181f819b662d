"""Writing the files that a user names, without losing any that were there."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from flyproof.runners.records.storage import write_file
from flyproof.scenarios.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image


def require_free(paths: Iterable[Path]) -> None:
    """For a command that was not given --force."""
    if taken := next((path for path in paths if path.exists()), None):
        raise InputError(f"{taken} exists: name another file, or replace it with --force.")


def write_files(files: Mapping[Path, bytes]) -> None:
    """Each whole or not at all."""
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, content)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_png(path: Path, image: "Image") -> None:
    """Whole or not at all."""
    content = io.BytesIO()
    image.save(content, "PNG")
    write_files({path: content.getvalue()})
