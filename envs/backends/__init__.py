"""The simulators. One is chosen by name, by `airsim://HOST:PORT`, or by a YAML file that names it with its options."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from flyproof.core.errors import InputError
from flyproof.core.registry import Registry
from flyproof.core.settings import load_yaml
from flyproof.envs.backend import Backend, BackendOptions

BACKENDS = Registry("back end", "flyproof.backends")
"""Each is a `Backend` with an `Options` attribute, made as `Class(options, slot)`."""


class _Header(BaseModel):
    backend: str


@dataclass(frozen=True)
class BackendChoice:
    """A back end and its validated options. Nothing is started or contacted until `make`."""

    name: str
    options: BackendOptions

    def check_workers(self, workers: int) -> None:
        """Refuse more workers than there are simulators to give them."""
        capacity = self.options.capacity
        if capacity is not None and workers > capacity:
            raise InputError(
                f"Each worker needs its own {self.name} simulator: {workers} workers were asked for, and the back "
                f"end's options give {capacity}."
            )

    def make(self, slot: int = 0) -> Backend:
        """The simulator of worker number `slot`, from 0."""
        self.check_workers(slot + 1)
        return BACKENDS.load(self.name)(self.options, slot)


def choose_backend(spec: str) -> BackendChoice:
    """Read a name, `airsim://HOST:PORT[,HOST:PORT...]` or the path of a YAML file."""
    name, separator, addresses = spec.partition("://")
    if not separator and Path(spec).suffix.lower() in (".yaml", ".yml"):
        name = load_yaml(Path(spec), _Header).backend
        return BackendChoice(name, load_yaml(Path(spec), BACKENDS.load(name).Options))
    model = BACKENDS.load(name).Options
    if separator and "addresses" not in model.model_fields:
        raise InputError(f"The {name} back end takes no address: give {name!r} alone.")
    try:
        return BackendChoice(name, model(backend=name, **({"addresses": addresses.split(",")} if separator else {})))
    except ValidationError as error:
        raise InputError(f"{spec}: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from error


def make_backend(spec: str = "bullet", slot: int = 0) -> Backend:
    """A simulator, which flies one episode after another until it is closed. One that is absent is a `BackendError`."""
    return choose_backend(spec).make(slot)
