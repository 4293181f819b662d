"""Writing the files that a user names, without losing any that were there.

Without --force, a command replaces only what it wrote itself, has not been edited since and is in no run folder.
To know such a file again, it keeps a checksum: in a page's last line, in a PNG's text, or in a folder's `MANIFEST`.
"""

import hashlib
import io
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from flyproof.core.errors import InputError
from flyproof.core.storage import Document, write_file
from flyproof.runners.records.folder import enclosing_run

if TYPE_CHECKING:
    from PIL.Image import Image

MANIFEST = ".flyproof-files.json"
_PNG_KEY = "Flyproof"
_LARGEST = 500_000_000  # bytes; no page or table of ours is larger, so such a file is not read to find out


class _Manifest(Document):
    seals: dict[str, str]  # by file name


def require_free(paths: Iterable[Path]) -> None:
    """For a command that replaces nothing, and was not given --force."""
    if taken := next((path for path in paths if path.exists()), None):
        raise InputError(f"{taken} exists: name another file, or replace it with --force.")


def require_outside_runs(path: Path) -> None:
    """For a file that exists, and a command that was not given --force."""
    if run := enclosing_run(path):
        raise InputError(f"{path} is inside the run {run}: name another file, or replace it with --force.")


def write_files(files: Mapping[Path, bytes]) -> None:
    """Each whole or not at all. A link is followed, and a device or pipe such as /dev/stdout is written to."""
    for path, content in files.items():
        try:
            if path.is_char_device() or path.is_fifo():
                path.write_bytes(content)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_file(path.resolve(), content)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def sealed(page: bytes, command: str) -> bytes:
    """Markdown, HTML or XML that ends in a line break, with a comment after it for `require_own_page`."""
    return page + f"<!-- {_seal(command, page)} -->\n".encode()


def require_own_page(path: Path, command: str) -> None:
    """Refuse unless `command` may replace what is there."""

    def is_own(content: bytes) -> bool:
        return content == sealed(content[: content.rfind(b"<!--")], command)

    _require_own(path, command, lambda content: is_own(content) or is_own(content.replace(b"\r\n", b"\n")))


def write_png(path: Path, image: "Image", command: str, *, force: bool = False) -> None:
    """Whole or not at all, and only where `require_own_png` allows it."""
    from PIL.PngImagePlugin import PngInfo

    if not force:
        require_own_png(path, command)
    text, content = PngInfo(), io.BytesIO()
    text.add_text(_PNG_KEY, _seal(command, image.tobytes()))
    image.save(content, "PNG", pnginfo=text)
    write_files({path: content.getvalue()})


def require_own_png(path: Path, command: str) -> None:
    """Refuse unless `command` may replace what is there. Editors keep a PNG's text, so the pixels are checked."""
    from PIL import Image

    def is_own(content: bytes) -> bool:
        try:
            with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
                return _PNG_KEY in image.info and image.info[_PNG_KEY] == _seal(command, image.tobytes())
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            return False

    _require_own(path, command, is_own)


def write_listed(folder: Path, files: Mapping[str, bytes], command: str, *, force: bool = False) -> list[Path]:
    """Write files of any kind into `folder`, and list them in its manifest. If one is refused, none is written."""
    if not force:
        # Writing what is there already loses nothing, and finishes a command that was stopped before its manifest.
        require_listed(folder, [name for name in files if not _holds(folder / name, files[name])], command)
    seals = _listed(folder) | {name: _seal(command, content) for name, content in files.items()}
    write_files({folder / name: content for name, content in files.items()})
    write_files({folder / MANIFEST: _Manifest(seals=seals).encode()})
    return [folder / name for name in files]


def require_listed(folder: Path, names: Iterable[str], command: str) -> None:
    """Refuse unless `command` may replace these files of `folder`."""
    seals = _listed(folder)

    def require(name: str) -> None:
        _require_own(folder / name, command, lambda content: seals.get(name) == _seal(command, content))

    for name in names:
        require(name)


def _listed(folder: Path) -> dict[str, str]:
    with suppress(InputError):
        return _Manifest.read(folder / MANIFEST).seals
    return {}


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
    return False


def _seal(command: str, content: bytes) -> str:
    return f"flyproof {command} {hashlib.sha256(content).hexdigest()[:16]}"


def _require_own(path: Path, command: str, is_own: Callable[[bytes], bool]) -> None:
    try:
        if not path.is_file() or not (size := path.stat().st_size):  # CI systems hand over an empty file to fill
            return
        require_outside_runs(path)
        if size <= _LARGEST and is_own(path.read_bytes()):
            return
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    raise InputError(
        f"{path} exists, and is not as `flyproof {command}` wrote it: name another, or replace it with --force."
    )
