"""The bridge's main loop. It connects to the Flyproof process that started it, and listens on nothing."""

import json
import math
import os
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from typing import Any

from flyproof.envs.backends.isaac.bridge.wire import INVITATION, Message, RefusedError, receive, send

GRACE = 5.0  # s past a call's deadline, by when a living Flyproof has ended this process itself
CLOSING = 30.0  # s for Isaac Sim to shut down


def serve() -> None:
    """Answer calls until Flyproof hangs up or dies."""
    invitation = json.loads(os.environ.pop(INVITATION))
    bridge = _Bridge()
    try:
        with socket.create_connection(("127.0.0.1", invitation["port"])) as link, suppress(EOFError, ConnectionError):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link.sendall(invitation["token"].encode())
            while True:
                request, _ = receive(link)
                _die_in(request["seconds"] + GRACE)
                reply = bridge.answer(request["call"], request["arguments"])
                _die_in(0)
                send(link, *reply)
    finally:
        _die_in(CLOSING)
        shutil.rmtree(invitation["folder"], ignore_errors=True)
        bridge.close()


def _die_in(seconds: float) -> None:
    """An unhandled alarm ends even native code, so a hung Isaac Sim cannot outlive a killed Flyproof. 0 cancels it."""
    if sys.platform != "win32":
        signal.alarm(math.ceil(seconds))


class _Bridge:
    def __init__(self) -> None:
        self._app: Any = None
        self._simulation: Any = None

    def answer(self, call: str, arguments: Message) -> tuple[Message, bytes]:
        try:
            if call == "start":
                return self._start(**arguments), b""
            if call == "capture":
                return {}, self._simulation.capture(**arguments)
            return {"load": self._simulation.load, "step": self._simulation.step}[call](**arguments), b""
        except RefusedError as error:
            return {"refused": str(error)}, b""
        except (Exception, SystemExit) as error:  # importing Isaac Sim exits when its licence was not accepted
            traceback.print_exc()
            return {"failed": f"{type(error).__name__}: {error}"}, b""

    def _start(self, gpu: int) -> Message:
        from flyproof.envs.backends.isaac.bridge.launch import launch

        self._app, release = launch(gpu)
        from flyproof.envs.backends.isaac.bridge.simulation import IsaacSimulation  # its imports exist only from now

        self._simulation = IsaacSimulation(self._app)
        return {"release": release}

    def close(self) -> None:
        if self._app is not None:
            self._app.close()
