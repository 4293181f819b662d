"""Reading and writing the YAML files that users write."""

import re
import reprlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from flyproof.scenarios.errors import InputError, choose_from

MAX_YAML_BYTES = 2_000_000
MAX_YAML_VALUES = 500_000  # with every alias written out


class Settings(BaseModel):
    """Base of everything read from a file: immutable, finite, and with no unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


SettingsT = TypeVar("SettingsT", bound=BaseModel)
Location = Sequence[int | str]


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads a bearing of 045 as octal 37, and 1:30 as 90. Here the first is 45 and the second is text."""

    def construct_integer(self, node: yaml.ScalarNode) -> int | str:
        if ":" in node.value:
            return str(node.value)
        return int(node.value) if node.value.lstrip("+-").isdigit() else self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_integer)


def read_limited(path: Path, limit: int) -> bytes:
    """A file's bytes, unless there are more than `limit`."""
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for, so the read is limited as well.
            if path.stat().st_size <= limit and len(data := file.read(limit + 1)) <= limit:
                return data
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    raise InputError(f"{path}: larger than the limit of {limit / 1e6:g} MB")


def load_yaml(path: Path, model: type[SettingsT]) -> SettingsT:
    """Read and validate a file. Any fault is a one-line `InputError` naming the file and the line or key."""
    root, data = _parse(path)
    if root is None:
        raise InputError(f"{path}: the file is empty")
    try:
        settings = model.model_validate(data, context={"folder": path.parent})  # for keys that name files
    except ValidationError as error:
        raise InputError(f"{path}{_explain(error, model, root)}") from error
    misread = _flag_read_as_number(data, settings)
    if misread is not None:
        raise InputError(f"{path}{_place(root, misread)}: should be a number, not yes or no")
    return settings


def dump_yaml(settings: BaseModel) -> str:
    """Text that `load_yaml` reads back equal. Defaults are written out, so a later release cannot change them."""
    data = settings.model_dump(mode="json", by_alias=True)
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(data, Dumper=dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


def _parse(path: Path) -> tuple[yaml.Node | None, Any]:
    content = read_limited(path, MAX_YAML_BYTES)
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
        if root is None:
            return None, None
        _check_nodes(root)
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        context = f" ({error.context} at line {error.context_mark.line + 1})" if error.context_mark else ""
        raise InputError(f"{path}{line}: {error.problem}{context}") from error
    except yaml.reader.ReaderError as error:
        line_number = content.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line_number}: not plain UTF-8 text; save the file as UTF-8") from error
    except (RecursionError, ValueError) as error:  # nested hundreds deep; a date such as 2024-13-45
        raise InputError(f"{path}: not readable as YAML: {error}") from error


def _check_nodes(root: yaml.Node) -> None:
    """Refuse a key given twice, of which YAML would silently keep the last, and aliases that multiply without end."""
    pending, count = [root], 1
    while pending:
        node = pending.pop()
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
            seen = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        count += len(children)
        if count > MAX_YAML_VALUES:
            raise yaml.MarkedYAMLError(problem=f"more than the limit of {MAX_YAML_VALUES:,} values")
        pending += children


def _flag_read_as_number(given: Any, read: Any) -> list[int | str] | None:
    """Where pydantic took `off` or `yes` for 0 or 1."""
    if isinstance(given, bool):
        return [] if type(read) in (int, float) else None
    pairs: list[tuple[Any, Any, Any]] = []
    if isinstance(given, dict) and isinstance(read, BaseModel | dict):
        values = dict(read)
        pairs = [(key, value, values.get(key)) for key, value in given.items()]
    elif isinstance(given, list) and isinstance(read, list | tuple):
        pairs = [(index, *pair) for index, pair in enumerate(zip(given, read, strict=False))]
    for key, value, result in pairs:
        if (below := _flag_read_as_number(value, result)) is not None:
            return [key, *below]
    return None


def _place(root: yaml.Node, location: Location) -> str:
    """Such as ", line 3: stages[0].radius". Parts that name a member of a union are skipped."""
    node, line, keys = root, root.start_mark.line, ""
    for part in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line, keys = node.start_mark.line, f"{keys}[{part}]"
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(part):
                    node, line, keys = value, key.start_mark.line, f"{keys}.{part}"
    return f", line {line + 1}" + (f": {' '.join(keys.removeprefix('.').split())}" if keys else "")


def _explain(error: ValidationError, model: type[BaseModel], root: yaml.Node) -> str:
    """The most telling fault: a misspelt key before the key it leaves missing, a bad value before a bad type."""

    def rank(fault: ErrorDetails) -> int:
        if fault["type"] in ("extra_forbidden", "invalid_key"):
            return 0
        if fault["type"] == "literal_error" and not isinstance(fault["input"], str):
            return 2
        return 2 if fault["type"].endswith("_type") else 1

    fault = min(error.errors(), key=rank)
    kind, location, given, context = fault["type"], fault["loc"], fault["input"], fault.get("ctx", {})
    if kind == "extra_forbidden":
        message = "unknown key." + choose_from(str(location[-1]), _keys_at(model, location[:-1]))
    elif kind == "invalid_key":
        message = "a number where a key should be; write decimals with a point, not a comma"
    elif kind == "missing":
        message = "has too few values" if isinstance(location[-1], int) else f"{location[-1]!r} is missing"
    elif kind == "union_tag_not_found":
        message = f"{context['discriminator']} is missing"
    elif kind == "union_tag_invalid":
        tag = str(context["tag"])
        message = f"unknown {context['discriminator'].strip(chr(39))} {tag!r}." + choose_from(tag, _quoted(context))
    elif kind == "literal_error" and isinstance(given, str):
        message = f"cannot be {reprlib.repr(given)}." + choose_from(given, _quoted(context))
    elif kind in ("value_error", "assertion_error"):
        message = str(context["error"])
    elif kind in ("model_type", "model_attributes_type", "dict_type"):
        message = f"should be keys with values, not {reprlib.repr(given)}"
    else:
        said = re.sub(r"^(Input|Tuple|List|String) | after validation.*|,? unable to parse.*", "", fault["msg"])
        message = f"{said.replace('valid tuple', 'list')}, not {reprlib.repr(given)}"
    return f"{_place(root, location)}: {' '.join(message.split())}"


def _quoted(context: dict[str, Any]) -> list[str]:
    return re.findall(r"'([^']*)'", context.get("expected_tags") or context["expected"])


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in _models_in(argument)]


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """The keys that the mapping at `location` may have."""
    models = [model]
    for part in location:
        members = [
            one
            for one in models
            if part == one.__name__ or any(get_args(field.annotation) == (part,) for field in one.model_fields.values())
        ]
        fields = [one.model_fields[part] for one in models if isinstance(part, str) and part in one.model_fields]
        models = members or [inner for field in fields for inner in _models_in(field.annotation)] or models
    return list(dict.fromkeys(field.alias or name for one in models for name, field in one.model_fields.items()))
