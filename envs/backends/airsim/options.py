"""How a user describes their AirSim installation."""

from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_validator

from flyproof.core.settings import Settings
from flyproof.envs.backend import BackendOptions
from flyproof.envs.backends.level import Level

DEFAULT_PORT = 41451
ALOFT = (0.0, 0.0, -100.0)  # NED: above whatever the running level holds


def split_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST` or `HOST:PORT`."""
    parts = urlsplit(f"//{address.strip()}")
    if not parts.hostname or parts.path or parts.port == 0:
        raise ValueError(f"an address is HOST:PORT, not {address!r}")
    return parts.hostname, parts.port or DEFAULT_PORT


def _normal_address(address: str) -> str:
    host, port = split_address(address)
    host = "127.0.0.1" if host == "localhost" else host  # AirSim listens on IPv4 alone
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class Meshes(Settings):
    """Assets of the Unreal project, each 1 m across with its pivot at its centre."""

    box: str = "Cube"
    cylinder: str = "Cylinder"
    sphere: str = "Sphere"


class AirSimOptions(BackendOptions):
    """docs/reference/airsim.md describes each."""

    vehicle: ClassVar[str] = "airsim"
    own_airframe: ClassVar[bool] = True

    addresses: tuple[Annotated[str, AfterValidator(_normal_address)], ...] = Field(
        (f"127.0.0.1:{DEFAULT_PORT}",), min_length=1
    )
    swatches: str | None = None  # the folder of colour files, as the simulator's machine names it
    timeout: float = Field(default=30.0, gt=0, le=3600)  # wall-clock s for one call
    boost: float = Field(default=1.5, ge=0, le=3)  # extra feedback on level velocity; 0 leaves AirSim's slow response
    meshes: Meshes = Meshes()
    level: Level | None = None

    @field_validator("addresses")
    @classmethod
    def _differ(cls, addresses: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(addresses)) < len(addresses):
            raise ValueError("an address is given twice, and two workers cannot share a simulator")
        return addresses

    @property
    def capacity(self) -> int:
        """One worker an address."""
        return len(self.addresses)

    def behaviour(self) -> dict[str, Any]:
        """The options that can change a flight."""
        return self.model_dump(mode="json", include={"boost", "meshes", "level"}, exclude_defaults=True)
