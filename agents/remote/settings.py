"""Where a policy's servers are, from a URL or an agent file."""

import os
from collections.abc import Collection
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from pydantic import Field, PositiveInt, ValidationError, field_validator

from flyproof.agents.files import AgentFile
from flyproof.agents.remote.wiring import Wiring
from flyproof.core.errors import InputError, unknown_name
from flyproof.core.settings import SettingsT

PORTS = {"openpi": 8000, "groot": 5555, "openvla": 8000, "uavflow": 5007}


class Address(NamedTuple):
    """One server."""

    protocol: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.protocol}://{self.authority}"


class ServerSettings(AgentFile, Wiring):
    """An agent file whose `agent` is a URL. The keys added here cannot change a flight."""

    wait: float = Field(default=15.0, ge=0, le=840)  # s; a run takes a worker that is silent for longer to have hung
    episodes_at_once: PositiveInt = 1  # on each server, as the next is
    requests_at_once: PositiveInt = 1
    token_env: str | None = None
    tls: bool = False
    arrays: Literal["npy", "msgpack-numpy"] | None = None  # Isaac-GR00T's encoding; None: as its replies suggest

    @field_validator("agent")
    @classmethod
    def _is_url(cls, url: str) -> str:
        _addresses(url)
        return url

    @property
    def addresses(self) -> tuple[Address, ...]:
        return _addresses(self.agent)


def settings_from_url(url: str) -> ServerSettings:
    """From `openpi://HOST:PORT,HOST:PORT?label=step-9000&wait=300`."""
    addresses = url.partition("?")[0]
    _addresses(addresses)
    given = url_options(url, ServerSettings.model_fields.keys() - {"agent", "observation", "action"})
    return validate_url(ServerSettings, given | {"agent": addresses})


def url_options(url: str, valid: Collection[str]) -> dict[str, str]:
    """Those after the question mark."""
    given = dict(parse_qsl(url.partition("?")[2], keep_blank_values=True))
    if unknown := next((key for key in given if key not in valid), None):
        raise unknown_name("URL option", unknown, valid)
    return given


def validate_url(model: type[SettingsT], given: dict[str, str]) -> SettingsT:
    """No message repeats a value: it may be a secret."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        where = f"URL option {fault['loc'][0]}" if fault["loc"] not in ((), ("agent",)) else "The agent's URL"
        raise InputError(f"{where}: {fault['msg'].removeprefix('Value error, ')}") from None


def read_token(variable: str | None) -> str | None:
    """From the environment variable of that name. No message repeats the name: it may be the token, by mistake."""
    if variable is None:
        return None
    token = os.environ.get(variable, "").strip()
    if not token or not (token.isascii() and token.isprintable()) or set(token) & set('"\\'):
        raise InputError(
            "token_env must name an environment variable that is set to one line of ASCII, without quotes."
        )
    return token


def _addresses(url: str) -> tuple[Address, ...]:
    protocol, _, listed = url.partition("://")
    if protocol not in PORTS:
        raise unknown_name("protocol", protocol, [*PORTS, "openai"])
    if "@" in listed:
        raise InputError("A server's URL is written into the run, so it may hold no password: use token_env.")
    addresses = tuple(_address(protocol, each.strip().removeprefix(f"{protocol}://")) for each in listed.split(","))
    if len(set(addresses)) < len(addresses):
        raise InputError("A server's address is given twice; episodes_at_once lets episodes share a server.")
    return addresses


def _address(protocol: str, text: str) -> Address:
    wanted = f"A server's address is {protocol}://HOST:PORT, with a port from 1 to 65535 and no path."
    try:
        parts = urlsplit(f"//{text}")
        host, port = parts.hostname, parts.port
        (host or "").encode("idna")
    except ValueError as error:
        raise InputError(wanted) from error
    if not host or port == 0 or parts.path.strip("/") or parts.query or parts.fragment:
        raise InputError(wanted)
    # Servers print 0.0.0.0 as where they listen. One name for this machine also gives every run the same queue.
    return Address(protocol, "127.0.0.1" if host in ("localhost", "0.0.0.0") else host, port or PORTS[protocol])
