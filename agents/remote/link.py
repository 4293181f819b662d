"""What every protocol's client is."""

import socket
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from flyproof.agents.remote.inputs import Inputs
from flyproof.agents.remote.settings import Address, ServerSettings

CONNECT_TIMEOUT = 5.0  # s


class ReportedError(Exception):
    """The server says that its policy failed, in these words."""


class TokenError(ConnectionError):
    """The server wants a token, or another one."""


class Link(ABC):
    """One episode's connection to one server.

    Its calls raise `TimeoutError` when the server is slow, another `OSError` when it is absent or gone,
    `ReportedError` when the policy failed, and `ValueError` when the reply cannot be read.
    """

    STACKS_IMAGES = True  # it can send a history as one array

    def __init__(self, address: Address, settings: ServerSettings, token: str | None, timeout: float) -> None:
        self.address, self.settings, self.token, self.timeout = address, settings, token, timeout

    @abstractmethod
    def open(self) -> dict[str, Any]:
        """Connect, and return what the server says about itself."""

    def usual_wiring(self) -> Mapping[str, Any]:
        """Where this server's usual layout differs from the defaults of `Wiring`. Called after `open`."""
        return {}

    def reset(self) -> None:  # noqa: B027 - not every protocol has one
        """Tell the server that an episode begins."""

    def request(self, inputs: Inputs) -> dict[str, Any]:
        """The inputs as this protocol lays them out."""
        return inputs.merged()

    @abstractmethod
    def ask(self, request: dict[str, Any]) -> Any:
        """The policy's reply."""

    def close(self) -> None:  # noqa: B027 - not every protocol stays connected
        """Safe to call whether or not `open` succeeded."""

    def dial(self) -> socket.socket:
        """A direct TCP connection. A host that does not pick up is absent, not slow."""
        try:
            connection = socket.create_connection((self.address.host, self.address.port), CONNECT_TIMEOUT)
        except TimeoutError as error:
            raise ConnectionError(f"no connection within {CONNECT_TIMEOUT:g} s") from error
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.settimeout(self.timeout)
        return connection
