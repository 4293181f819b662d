"""Hashing a user's code: a module, and every module of theirs that it imports."""

import ast
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from flyproof.agents import plugins

_PACKAGES = ("cli", "training", "runners", "agents", "envs", "scenarios", "core", "assets")


def source_digests(module: str) -> dict[str, str]:
    """A hash of each of `source_files`, by module name, so the same wherever the project is moved."""
    contents = {name: path.read_bytes() for name, path in source_files(module).items()}
    # git may check out either line ending.
    return {name: hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest()[:16] for name, text in contents.items()}


def source_files(module: str) -> dict[str, Path]:
    """A loaded module's file and those that it imports. Installed libraries other than its own are left out.

    Imports are read from the text, so those inside functions count, and what else the process has loaded does not.
    """
    files: dict[str, Path] = {}
    own_package, seen = module.partition(".")[0], set()
    loaded = getattr(sys.modules.get(module), "__file__", None)
    waiting = [(module, Path(loaded))] if loaded and not plugins.is_shipped(module) else []
    while waiting:
        name, path = waiting.pop()
        if path in seen or not path.is_file() or (is_library(path) and name.partition(".")[0] != own_package):
            continue
        seen.add(path)
        files[name.removeprefix(f"{plugins.__name__}.")] = path.resolve()
        package = name if path.stem == "__init__" else name.rpartition(".")[0]
        for imported in _imports(path.read_bytes(), package):
            waiting += _files_of(imported)
    return dict(sorted(files.items()))


def is_library(path: Path) -> bool:
    """Whether the file is Python's, Flyproof's or an installed package's."""
    return not _library_folders().isdisjoint(path.resolve().parents)


@functools.cache
def _library_folders() -> frozenset[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    ours = [Path(__file__).resolve().parents[1] / package for package in _PACKAGES]
    return frozenset([*(Path(folder).resolve() for folder in folders), *ours])


def _imports(source: bytes, package: str) -> Iterator[str]:
    """Names that may be modules."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # a compiled extension, or a file that is never really imported
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


def _files_of(module: str) -> Iterator[tuple[str, Path]]:
    """The module's file and those of the packages above it. Nothing is imported."""
    if plugins.is_shipped(module):
        return
    name = plugins.__name__ if module.startswith(f"{plugins.__name__}.") else module.partition(".")[0]
    folders = plugins.__path__
    if name != plugins.__name__:
        try:
            spec = importlib.util.find_spec(name)
        except (ImportError, ValueError):
            return
        if spec is not None and spec.has_location and spec.origin:
            yield name, Path(spec.origin)
        folders = list(spec.submodule_search_locations or ()) if spec else []
    for part in module.removeprefix(name).split(".")[1:]:
        name = f"{name}.{part}"
        files = (Path(folder, file) for folder in folders for file in (f"{part}/__init__.py", f"{part}.py"))
        if found := next(filter(Path.is_file, files), None):
            yield name, found
        folders = [str(Path(folder, part)) for folder in folders]
