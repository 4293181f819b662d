"""The client of openpi's `WebsocketPolicyServer`: msgpack over a WebSocket, metadata first."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from flyproof.agents.remote.arrays import MAX_MESSAGE, pack, unpack
from flyproof.agents.remote.link import Link, ReportedError, TokenError
from flyproof.core.errors import import_extra


class OpenPiLink(Link):
    """See `Link`."""

    _held: ExitStack | None = None
    _sending = False

    def open(self) -> dict[str, Any]:
        client = import_extra("websockets.sync.client", "remote")
        self._held = ExitStack()
        connection = self._held.enter_context(self.dial())
        connection.settimeout(None)
        with _as_os_errors():
            self._socket = self._held.enter_context(
                client.connect(
                    f"{'wss' if self.settings.tls else 'ws'}://{self.address.authority}",
                    sock=connection,
                    additional_headers={"Authorization": f"Api-Key {self.token}"} if self.token else None,
                    compression=None,
                    max_size=MAX_MESSAGE,
                    open_timeout=self.timeout,
                    close_timeout=0.5,
                    ping_interval=None,  # the server cannot answer one while its policy runs
                )
            )
        metadata = self._receive()
        if not isinstance(metadata, dict):
            raise ValueError("its first message is not a map of metadata")
        return metadata

    def ask(self, request: dict[str, Any]) -> Any:
        message, self._sending = pack(request), True
        with _as_os_errors():
            self._socket.send(message)
        self._sending = False
        return self._receive()

    def close(self) -> None:
        if self._sending:  # to a server that has stopped reading: a polite goodbye would queue behind it for ever
            with suppress(OSError):
                self._socket.socket.shutdown(socket.SHUT_RDWR)
        if self._held is not None:
            self._held.close()

    def _receive(self) -> Any:
        with _as_os_errors():
            message = self._socket.recv(self.timeout)
        if isinstance(message, str):
            raise ReportedError(message)
        return unpack(message)


@contextmanager
def _as_os_errors() -> Iterator[None]:
    from websockets.exceptions import InvalidStatus, WebSocketException

    try:
        yield
    except WebSocketException as error:
        refused = isinstance(error, InvalidStatus) and error.response.status_code in (401, 403)
        raise (TokenError if refused else ConnectionError)(str(error)) from error
