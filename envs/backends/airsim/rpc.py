"""msgpack-RPC over TCP: `[0, id, method, arguments]` is answered by `[1, id, error, result]`, in any order."""

import itertools
import socket
import time
from collections.abc import Sequence
from typing import Any

from flyproof.core.errors import import_extra
from flyproof.envs.backend import BackendError
from flyproof.envs.backends.airsim.options import split_address


class RefusedCallError(BackendError):
    """The server answered with an error. The connection is still good."""


class Connection:
    """Every wait has a deadline. Missing one, or any fault of the link, closes it for good."""

    def __init__(self, address: str, timeout: float) -> None:
        self.address, self.timeout = address, timeout
        self._msgpack = import_extra("msgpack", "airsim")
        self._unpacker = self._msgpack.Unpacker(unicode_errors="replace")
        self._ids = itertools.count(1)
        self._methods: dict[int, str] = {}  # of calls not yet collected
        self._replies: dict[int, tuple[Any, Any]] = {}
        try:
            self._socket = socket.create_connection(split_address(address), timeout)
        except OSError as error:
            raise BackendError(f"cannot connect to {address}: {error.strerror or error}") from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.is_open = True

    def send(self, method: str, arguments: Sequence[Any]) -> int:
        """Start a call, and return the ticket for `wait`."""
        ticket = next(self._ids)
        self._methods[ticket] = method
        try:
            self._socket.settimeout(self.timeout)
            self._socket.sendall(self._msgpack.packb([0, ticket, method, arguments]))
        except OSError as error:
            raise self._lost(method, error) from error
        return ticket

    def wait(self, ticket: int) -> Any:
        """That call's result."""
        method, deadline = self._methods[ticket], time.monotonic() + self.timeout
        try:
            while ticket not in self._replies:
                self._receive(deadline)
        except (OSError, ValueError, self._msgpack.UnpackException) as error:
            raise self._lost(method, error) from error
        del self._methods[ticket]
        refusal, result = self._replies.pop(ticket)
        if refusal is not None:
            raise RefusedCallError(f"AirSim at {self.address} refused {method}: {refusal}")
        return result

    def close(self) -> None:
        """Drop the link."""
        self.is_open = False
        self._socket.close()

    def _receive(self, deadline: float) -> None:
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            raise TimeoutError
        self._socket.settimeout(remaining)
        received = self._socket.recv(1 << 18)
        if not received:
            raise ConnectionError("it closed the connection")
        self._unpacker.feed(received)
        for message in self._unpacker:
            match message:
                case [1, int(ticket), refusal, result] if ticket in self._methods:
                    self._replies[ticket] = refusal, result
                case _:
                    raise ValueError("its answer is not msgpack-RPC")

    def _lost(self, method: str, error: Exception) -> BackendError:
        self.close()
        cause = f"no answer within {self.timeout:g} s" if isinstance(error, TimeoutError) else str(error)
        return BackendError(f"AirSim at {self.address} failed in {method}: {cause}")
