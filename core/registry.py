"""The one registry. Flyproof's own agents, executors, tasks, checks and back ends are entry points, as a user's are."""

import functools
import sys
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pydantic import BaseModel
from pydantic_core import CoreSchema, core_schema

from flyproof.core.errors import InputError, unknown_name


@dataclass(frozen=True)
class Registry:
    """The entry points of one group, such as `flyproof.checks`. Each is imported only when it is asked for."""

    kind: str  # as in "Unknown check"
    group: str

    def names(self) -> list[str]:
        return sorted(_entry_points(self.group))

    def source(self, name: str) -> str:
        """As `module:attribute`."""
        if name not in (points := _entry_points(self.group)):
            raise unknown_name(self.kind, name, points)
        return points[name].value

    @functools.cache  # noqa: B019 - there are five registries, which last as long as the program
    def load(self, name: str) -> Any:
        source = self.source(name)
        try:
            return _entry_points(self.group)[name].load()
        except (ImportError, AttributeError) as error:
            raise InputError(f"The {self.kind} {name!r} could not be loaded from {source}: {error}") from error


def _entry_points(group: str) -> dict[str, EntryPoint]:
    return _scan(group, tuple(sys.path))


@functools.lru_cache(maxsize=32)
def _scan(group: str, path: tuple[str, ...]) -> dict[str, EntryPoint]:
    """Ours come last, so that no package can change what a shipped name means."""
    found = sorted(entry_points(group=group), key=lambda point: point.module.startswith("flyproof."))
    return {point.name: point for point in found}


@dataclass(frozen=True)
class ChosenBy:
    """Annotates a field of settings whose class comes from a registry, by the value of one of its keys."""

    key: str
    registry: Registry

    def member(self, given: Any) -> type[BaseModel]:
        """The class for these keys and values. Raises `ValueError`, which pydantic gives its place in the file."""
        if not isinstance(given, dict):
            raise ValueError(f"should be keys with values, not {str(given)[:40]!r}")
        if self.key not in given:
            raise ValueError(f"{self.key!r} is missing")
        return self.registry.load(str(given[self.key]))

    def __get_pydantic_core_schema__(self, base: type[BaseModel], handler: object) -> CoreSchema:
        def read(given: Any, info: core_schema.ValidationInfo) -> BaseModel:
            return given if isinstance(given, base) else self.member(given).model_validate(given, context=info.context)

        def write(settings: BaseModel, info: core_schema.SerializationInfo) -> dict[str, Any]:
            values = settings.model_dump(mode=info.mode, by_alias=info.by_alias, exclude_defaults=info.exclude_defaults)
            return {self.key: getattr(settings, self.key), **values}

        written = core_schema.plain_serializer_function_ser_schema(write, info_arg=True)
        return core_schema.with_info_plain_validator_function(read, serialization=written)
