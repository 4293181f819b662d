"""The bridge's process, seen from Flyproof: starting it, calling it with deadlines, and always ending it."""

import importlib.util
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from flyproof.core.errors import InputError
from flyproof.envs.backend import BackendError
from flyproof.envs.backends.isaac.bridge import wire
from flyproof.envs.backends.isaac.output import diagnose

PYTHON_VARIABLE = "ISAACSIM_PYTHON_EXE"
SCRIPT = Path(wire.__file__).with_name("__main__.py")
INSTALL = (
    "Install Isaac Sim 5.1 or 6.0, which needs an RTX card, and name its python.sh (or the Python of its pip "
    f"environment) in {PYTHON_VARIABLE} or as `python` in the back end's file."
)
GREETING = 2.0  # s for a connection to say the token
SHUT_DOWN = 2.0  # s for Isaac Sim to leave by itself; a worker that is told to stop has 3


def find_python(option: str | None) -> str:
    """The program that runs a script with Isaac Sim importable."""
    named = option or os.environ.get(PYTHON_VARIABLE)
    if not named:
        if importlib.util.find_spec("isaacsim") is None:
            raise BackendError(f"Isaac Sim was not found. {INSTALL}")
        return sys.executable
    if (found := shutil.which(Path(named).expanduser())) is None:
        raise BackendError(f"{named} is not a program that can be run. {INSTALL}")
    return found


class Bridge:
    """One running Isaac Sim. After any `BackendError` it is closed."""

    def __init__(self, python: str, gpu: int, seconds: float) -> None:
        resources = ExitStack()
        self._finalizer = weakref.finalize(self, resources.close)  # also if it is forgotten, or Python exits
        try:
            scratch = tempfile.TemporaryDirectory(prefix="flyproof-isaac-", ignore_cleanup_errors=True)
            self.folder = Path(resources.enter_context(scratch))
            self._log = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._launch(python, seconds, resources)
            self.release: str = self.call("start", seconds, gpu=gpu)[0]["release"]
        except BaseException:
            self.close()
            raise

    def _launch(self, python: str, seconds: float, resources: ExitStack) -> None:
        """Isaac Sim and its launcher both write to standard output, so pipes cannot carry the calls."""
        token = secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            invitation = {"port": listener.getsockname()[1], "token": token, "folder": str(self.folder)}
            try:
                self._process = subprocess.Popen(
                    [python, str(SCRIPT)],
                    stdin=subprocess.DEVNULL,  # so that the licence's question is never answered for the user
                    stdout=self._log,
                    stderr=subprocess.STDOUT,
                    env=os.environ | {wire.INVITATION: json.dumps(invitation), "PYTHONUNBUFFERED": "1"},
                    start_new_session=True,
                )
            except OSError as error:
                raise BackendError(f"{python} cannot be run: {error.strerror}. {INSTALL}") from error
            resources.callback(_end, self._process)
            listener.settimeout(0.1)
            deadline = time.monotonic() + seconds
            while self._process.poll() is None and time.monotonic() < deadline:
                with suppress(OSError, EOFError), ExitStack() as stranger:
                    link = stranger.enter_context(listener.accept()[0])
                    if secrets.compare_digest(wire.read(link, len(token), time.monotonic() + GREETING), token.encode()):
                        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        self._link = link
                        resources.push(stranger.pop_all())
                        return
        raise self._lost(f"{python} did not run Flyproof's bridge. {INSTALL}")

    @property
    def is_open(self) -> bool:
        """Whether it can still be called."""
        return self._finalizer.alive and self._process.poll() is None

    def call(self, name: str, seconds: float, **arguments: Any) -> tuple[wire.Message, bytearray]:
        """Its reply and pixels, within that many wall-clock seconds."""
        if not self._finalizer.alive:
            raise BackendError("Isaac Sim has been closed: reset starts it again.")
        try:
            self._link.settimeout(seconds)
            wire.send(self._link, {"call": name, "seconds": seconds, "arguments": arguments})
            reply, payload = wire.receive(self._link, seconds)
        except TimeoutError as error:
            raise self._lost(f"Isaac Sim did not answer `{name}` within {seconds:g} s.") from error
        except (EOFError, OSError) as error:
            raise self._lost(f"Isaac Sim ended during `{name}`.") from error
        except BaseException:  # after Ctrl-C the reply would be taken for the next call's
            self.close()
            raise
        if "refused" in reply:
            raise InputError(reply["refused"])
        if (failure := reply.get("failed")) is not None:
            advice = f" {INSTALL}" if name == "start" and failure.startswith("ModuleNotFoundError") else ""
            raise self._lost(f"Isaac Sim failed in `{name}` ({failure}).{advice}")
        return reply, payload

    def _lost(self, what: str) -> BackendError:
        said = diagnose(self._log)
        self.close()
        return BackendError(f"{what} {said}".strip())

    def close(self) -> None:
        """Hang up, end its processes and remove its files."""
        self._finalizer()


def _end(process: subprocess.Popen[bytes]) -> None:
    """Isaac Sim's launcher is a shell script, so what must end is its whole tree."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(SHUT_DOWN)
    finally:
        if sys.platform == "win32":
            if process.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
