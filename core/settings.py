"""Reading and writing the YAML files that users write."""

import functools
import re
import reprlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import charset_normalizer
from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, ValidationError, model_validator
from pydantic_core import ErrorDetails
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from flyproof.core import yaml_text
from flyproof.core.errors import InputError, choose_from
from flyproof.core.registry import ChosenBy

MAX_YAML_BYTES = 2_000_000
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]  # in order of preference; the last reads any bytes
_WANTS_TEXT = ("string_type", "path_type")  # pydantic's names for the fault


class Settings(BaseModel):
    """Base of everything read from a file: immutable, finite, and with no unknown keys.

    A single value may stand for a list of one.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _list_single_values(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not (lists := _list_fields(cls)):
            return given
        return given | {key: _listed(given[key], annotation) for key, annotation in lists.items() if key in given}


SettingsT = TypeVar("SettingsT", bound=BaseModel)
Location = Sequence[int | str]


def single_value(margin: float = 0.0) -> BeforeValidator:
    """Annotates a (low, high) pair as a range, for which one number may stand: that number, give or take `margin`.

    A range that a flight must stay inside needs a margin, and one that a value is drawn from seldom does. The margin
    takes a positive number down by at most half, so that it stays positive.
    """

    def as_range(given: Any) -> Any:
        if not isinstance(given, int | float | str):
            return given
        number = _number().validate_python(given)
        # A list matches a tuple only loosely, so where the type is "number or range" the number still wins.
        return [max(number - margin, number / 2) if number >= 0 else number - margin, number + margin]

    return BeforeValidator(as_range)


def read_limited(path: Path, limit: int) -> bytes:
    """A file's bytes, unless there are more than `limit`."""
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for, so the read is limited as well. Python sets aside all that is asked for.
            if (size := path.stat().st_size) <= limit and len(data := file.read((size or limit) + 1)) <= limit:
                return data
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    raise InputError(f"{path}: larger than the limit of {limit / 1e6:g} MB")


def decode_text(content: bytes) -> str:
    """By the byte-order mark, or else in the first of `ENCODINGS` that fits."""
    # The library's own ranking is made for prose: it can take valid UTF-8 with symbols for another code page.
    fitting = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=8, threshold=float("inf"), cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    return str(min(fitting, key=lambda match: ENCODINGS.index(match.encoding)))


def load_yaml(path: Path, model: type[SettingsT]) -> SettingsT:
    """Read and validate a file. Any fault is a one-line `InputError` naming the file and the line or key."""
    root, data = _parse(path)
    while True:
        try:
            settings = model.model_validate(data, context={"folder": path.parent})  # for keys that name files
        except ValidationError as error:
            texts = [(each["loc"], each["input"]) for each in error.errors() if each["type"] in _WANTS_TEXT]
            if not _keep_as_written(root, texts):
                raise InputError(f"{path}{_explain(error, model, root)}") from error
        else:
            scalars = list(_scalars(data, settings))
            if not _keep_as_written(root, [(place, given) for place, given, read in scalars if _is_text(given, read)]):
                break
        data = yaml_text.construct(root)
    for location, given, read in scalars:
        if isinstance(given, bool) and type(read) in (int, float):  # pydantic takes them for 1 and 0
            raise InputError(f"{path}{_find(root, location)[1]}: should be a number, not yes or no")
    return settings


def dump_yaml(settings: BaseModel) -> str:
    """Text that `load_yaml` reads back equal. Defaults are written out, so a later release cannot change them."""
    return yaml_text.dump(settings.model_dump(mode="json", by_alias=True))


def _parse(path: Path) -> tuple[Node, Any]:
    text = decode_text(read_limited(path, MAX_YAML_BYTES))
    try:
        root = yaml_text.compose(text)
        data = None if root is None else yaml_text.construct(root)
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        context = f" ({error.context} at line {error.context_mark.line + 1})" if error.context_mark else ""
        raise InputError(f"{path}{line}: {' '.join(f'{error.problem}{context}'.split())}") from error
    except ReaderError as error:
        line_number = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line_number}: not plain UTF-8 text; save the file as UTF-8") from error
    # Nested hundreds deep; a date such as 2024-13-45; a value that does not suit its tag; a list inside a key.
    except (RecursionError, ValueError, LookupError, TypeError, AssertionError) as error:
        raise InputError(f"{path}: not readable as YAML: {' '.join(str(error).split())}") from error
    if root is None:
        raise InputError(f"{path}: the file is empty")
    return root, data


@functools.cache
def _number() -> TypeAdapter[float]:
    return TypeAdapter(float)


@functools.lru_cache(maxsize=1024)
def _list_fields(model: type[BaseModel]) -> dict[str, Any]:
    """The keys that `_listed` can change. Most models have none, and the generator makes many of them."""
    fields = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    probe = {"key": "value"}  # a single value to a list, and a mapping of single values to a mapping of lists
    return {key: annotation for key, annotation in fields.items() if _listed(probe, annotation) != probe}


def _listed(given: Any, annotation: Any) -> Any:
    """`given`, in a list if the type is a list of any length and it is a single value."""
    origin, members = get_origin(annotation), [member for member in get_args(annotation) if member is not NoneType]
    if origin is Annotated or (origin in (Union, UnionType) and len(members) == 1):
        return _listed(given, members[0])
    if origin is dict and members and isinstance(given, dict):
        return {key: _listed(value, members[-1]) for key, value in given.items()}
    is_list = (origin or annotation) in (list, set, frozenset, Sequence) or (origin is tuple and ... in members)
    return [given] if is_list and isinstance(given, str | int | float | dict) else given


def _scalars(given: Any, read: Any, location: Location = ()) -> Iterator[tuple[Location, Any, Any]]:
    """Each scalar of the file, with what the model made of it."""
    if isinstance(read, list | tuple) and not isinstance(given, list):  # it stood for a list or a range
        read = read[0] if read else None
    if isinstance(given, dict):
        values = dict(read) if isinstance(read, BaseModel | dict) else {}
        for key, value in given.items():
            yield from _scalars(value, values.get(key), (*location, key))
    elif not isinstance(given, list):
        yield location, given, read
    elif isinstance(read, list | tuple):
        for index, pair in enumerate(zip(given, read, strict=False)):
            yield from _scalars(*pair, (*location, index))


def _is_text(given: Any, read: Any) -> bool:
    return isinstance(read, str) and read == str(given)


def _keep_as_written(root: Node, texts: Sequence[tuple[Location, Any]]) -> bool:
    """Where text is wanted, stop reading the likes of 1e-4 and 0800 as numbers. Says whether there were any."""
    found = False
    for location, given in texts:
        if type(given) in (int, float):
            node = _find(root, location)[0]
            if isinstance(node, ScalarNode) and node.tag != yaml_text.TEXT and node.value != str(given):
                node.tag, found = yaml_text.TEXT, True
    return found


def _find(root: Node, location: Location) -> tuple[Node, str]:
    """The node and its place, such as ", line 3: stages[0].radius". Parts that name a union's member are skipped."""
    node, line, keys = root, root.start_mark.line, ""
    for part in location:
        if isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line, keys = node.start_mark.line, f"{keys}[{part}]"
        elif isinstance(node, MappingNode) and (found := [pair for pair in node.value if pair[0].value == str(part)]):
            key, node = found[-1]  # a key that is merged in with << comes before the one that overrides it
            line, keys = key.start_mark.line, f"{keys}.{part}"
    return node, f", line {line + 1}" + (f": {' '.join(keys.removeprefix('.').split())}" if keys else "")


def _explain(error: ValidationError, model: type[BaseModel], root: Node) -> str:
    """The most telling fault: a misspelt key before the key it leaves missing, a bad value before a bad type."""

    def rank(fault: ErrorDetails) -> int:
        if fault["type"] in ("extra_forbidden", "invalid_key"):
            return 0
        if fault["type"] == "literal_error" and not isinstance(fault["input"], str):
            return 2
        return 2 if fault["type"].endswith("_type") else 1

    # pydantic counts only a list's valid items, so one bad item can also make the list "too short".
    faults = error.errors()
    holders = {fault["loc"][:end] for fault in faults for end in range(len(fault["loc"]))}
    fault = min((each for each in faults if each["type"] != "too_short" or each["loc"] not in holders), key=rank)
    kind, location, given, context = fault["type"], fault["loc"], fault["input"], fault.get("ctx", {})
    if kind == "extra_forbidden":
        message = "unknown key." + choose_from(
            str(location[-1]), _keys_at(model, yaml_text.construct(root), location[:-1])
        )
    elif kind == "invalid_key":
        message = "a number where a key should be; write decimals with a point, not a comma"
    elif kind == "missing":
        message = "has too few values" if isinstance(location[-1], int) else f"{location[-1]!r} is missing"
    elif given is None and rank(fault) == 2:
        message = "has no value"
    elif kind == "literal_error" and isinstance(given, str) and _quoted(context):
        message = f"cannot be {reprlib.repr(given)}." + choose_from(given, _quoted(context))
    elif kind in ("value_error", "assertion_error"):
        message = str(context["error"])
        if unknown := re.match(r"Unknown [^']*'([^']*)'", message):  # found by a check of the whole file or stage
            location += next((tuple(at) for at, value, _ in _scalars(given, given) if value == unknown[1]), ())
    elif kind in ("model_type", "model_attributes_type", "dict_type"):
        message = f"should be keys with values, not {reprlib.repr(given)}"
    else:
        said = re.sub(r"^(Input|Tuple|List|String) | after validation.*|,? unable to parse.*", "", fault["msg"])
        message = f"{said.replace('valid tuple', 'list')}, not {reprlib.repr(given)}"
    return f"{_find(root, location)[1]}: {' '.join(message.split())}"


def _quoted(context: dict[str, Any]) -> list[str]:
    return re.findall(r"'([^']*)'", context["expected"])


def _models_in(annotation: Any, given: Any) -> list[type[BaseModel]]:
    """Those that a field of this type may have made of `given`."""
    arguments = get_args(annotation)
    if chosen := [each for each in arguments if isinstance(each, ChosenBy)]:
        return [chosen[0].member(given)]
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in arguments for model in _models_in(argument, given)]


def _keys_at(model: type[BaseModel], given: Any, location: Location) -> list[str]:
    """The keys that the mapping at `location` may have."""
    annotations: list[Any] = [model]
    for part in location:
        if isinstance(given, dict) and part in given:
            models = [one for annotation in annotations for one in _models_in(annotation, given)]
            fields = [one.model_fields[part].annotation for one in models if part in one.model_fields]
            annotations, given = fields or annotations, given[part]
        elif isinstance(given, list) and isinstance(part, int):
            given = given[part]
    models = [one for annotation in annotations for one in _models_in(annotation, given)]
    return list(dict.fromkeys(field.alias or name for one in models for name, field in one.model_fields.items()))
