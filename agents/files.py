"""The YAML file that names an agent with its options."""

import hashlib
import inspect
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_type_hints

from pydantic import ConfigDict, Field, create_model

from flyproof.core.errors import InputError
from flyproof.core.settings import Settings, load_yaml

_PASSWORD = re.compile(r"(passw(or)?d|secret|api[_-]?key)$", re.IGNORECASE)


class AgentFile(Settings):
    """The keys that every agent file may have. Any others are that agent's options."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # a label is often a step count

    agent: str
    label: str = Field(default="", max_length=200)
    training: Literal["zero-shot", "fine-tuned"] | None = None


class AgentFileHeader(AgentFile):
    """An agent file before it is known which options it may have."""

    model_config = ConfigDict(extra="allow")


def is_agent_file(spec: str) -> bool:
    return "://" not in spec and Path(spec).suffix.lower() in (".yaml", ".yml")


def required_options(make: Callable[..., object]) -> list[str]:
    return [each.name for each in _named_parameters(make) if each.default is each.empty]


def read_options(path: Path, make: Callable[..., object]) -> dict[str, Any]:
    """The file's options, checked against the signature of `make`. Parameters annotated `Path` start at its folder."""
    try:
        hints = get_type_hints(make.__init__ if isinstance(make, type) else make)  # type: ignore[misc]
    except NameError as error:
        raise InputError(f"{path}: the annotations of the agent's constructor cannot be read: {error}") from error
    fields: dict[str, Any] = {
        each.name: (hints.get(each.name, Any), ... if each.default is each.empty else each.default)
        for each in _named_parameters(make)
    }
    takes_any = any(each.kind is each.VAR_KEYWORD for each in inspect.signature(make).parameters.values())

    class Base(AgentFile):
        model_config = ConfigDict(extra="allow" if takes_any else "forbid", arbitrary_types_allowed=True)

    given = load_yaml(path, create_model("Options", __base__=Base, **fields))
    options = {
        name: value
        for name, value in given
        if name in given.model_fields_set and (name in fields or name not in AgentFile.model_fields)
    }
    for name, value in options.items():
        if isinstance(value, str | Path) and Path in (hints.get(name), *get_args(hints.get(name))):
            options[name] = path.resolve().parent / Path(value).expanduser()
    return options


def default_options(make: Callable[..., object]) -> dict[str, Any]:
    return {each.name: each.default for each in _named_parameters(make) if each.default is not each.empty}


def options_hash(options: Mapping[str, Any], folder: Path) -> str:
    """The same wherever the file's `folder` is moved. A password is left out, since a short one's hash gives it up."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(name): plain(each) for name, each in value.items() if not _PASSWORD.search(str(name))}
        if isinstance(value, list | tuple):
            return [plain(each) for each in value]
        return _path_name(value, folder) if isinstance(value, Path) else value

    return hashlib.sha256(json.dumps(plain(options), sort_keys=True, default=str).encode()).hexdigest()[:16]


def _path_name(path: Path, folder: Path) -> str:
    """A folder may be too large to read, so its whole path must tell 1000/model from 2000/model."""
    if not path.is_dir():
        return path.name
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _named_parameters(make: Callable[..., object]) -> list[inspect.Parameter]:
    parameters = inspect.signature(make).parameters.values()
    return [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
