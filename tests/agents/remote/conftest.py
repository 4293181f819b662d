"""Stand-ins for the four servers, on ephemeral loopback ports. They share no code with the clients."""

import base64
import io
import json
import socket
import tempfile
import threading
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import msgpack
import numpy as np
import pytest
import zmq
from PIL import Image
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from flyproof.agents.remote.server import Copies, make_server
from flyproof.envs.backends import make_backend
from flyproof.scenarios.scenario import load_scenario, make_episode


class StandIn:
    """Answers with `policy(request)`. A policy that raises SystemExit makes it die without a word."""

    def __init__(self, policy, token=None, metadata=None):
        self.policy, self.token, self.metadata = policy, token, metadata
        self.requests, self.resets = [], 0

    def answer(self, request):
        self.requests.append(request)
        return self.policy(request)

    def run(self, loop):
        self.thread = threading.Thread(target=loop, daemon=True)
        self.thread.start()


def openpi_out(array):
    return {b"__ndarray__": True, b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}


def openpi_in(found):
    return np.ndarray(found[b"shape"], found[b"dtype"], found[b"data"]) if b"__ndarray__" in found else found


class OpenPi(StandIn):
    def start(self, port=0, tls=None):
        def screen(connection, request):
            if self.token and request.headers.get("Authorization") != f"Api-Key {self.token}":
                return connection.respond(401, "")
            return None

        self.listener = socket.create_server(("127.0.0.1", port))
        self.url = f"openpi://127.0.0.1:{self.listener.getsockname()[1]}"
        self.server = serve(self.attend, sock=self.listener, ssl=tls, process_request=screen, max_size=None)
        self.run(self.server.serve_forever)

    def attend(self, connection):
        self.connection = connection
        with suppress(ConnectionClosed):
            connection.send(msgpack.packb(self.metadata or {}, default=openpi_out))
            for message in connection:
                try:
                    reply = self.answer(msgpack.unpackb(message, object_hook=openpi_in))
                except SystemExit:
                    with suppress(OSError):
                        self.listener.shutdown(socket.SHUT_RDWR)
                    connection.socket.shutdown(socket.SHUT_RDWR)
                    return
                except Exception as error:
                    connection.send(f'Traceback:\n  File "policy.py", line 9\n    infer()\nKeyError: {error}\n')
                    connection.close(1011)
                    return
                connection.send(reply if isinstance(reply, bytes) else msgpack.packb(reply, default=openpi_out))

    def stop(self):
        self.server.shutdown()


class Groot(StandIn):
    newer = False

    def start(self):
        self.context, self.stopped = zmq.Context(), False
        self.socket = self.context.socket(zmq.REP)
        self.url = f"groot://127.0.0.1:{self.socket.bind_to_random_port('tcp://127.0.0.1')}"
        self.run(self.loop)

    def loop(self):
        with suppress(SystemExit):
            while not self.stopped:
                if self.socket.poll(20):
                    try:
                        reply = self.handle(msgpack.unpackb(self.socket.recv(), object_hook=self.array_in))
                    except Exception as error:
                        reply = {"error": str(error)}
                    self.socket.send(msgpack.packb(reply, default=self.array_out))
        self.context.destroy(linger=0)

    def handle(self, message):
        if message.get("api_token") != self.token:
            return {"error": "Unauthorized: Invalid API token"}
        if message["endpoint"] == "get_action":
            return [self.answer(message["data"]["observation"]), {}]
        if message["endpoint"] == "reset":
            self.resets += 1
            return {}
        keys = {"video": ["front"], "state": ["pose"], "language": ["task"], "action": ["actions"]}
        configs = {name: {"modality_keys": each, "delta_indices": [0]} for name, each in keys.items()}
        marker = "__ModalityConfig__" if self.newer else "__ModalityConfig_class__"
        return {name: {marker: True, "as_json": each} for name, each in (configs | (self.metadata or {})).items()}

    def array_in(self, found):
        if self.newer:
            return np.ndarray(found[b"shape"], found[b"type"], found[b"data"]) if b"nd" in found else found
        return np.load(io.BytesIO(found["as_npy"])) if "as_npy" in found else found

    def array_out(self, array):
        if self.newer:
            return {
                b"nd": True,
                b"type": array.dtype.str,
                b"kind": b"",
                b"shape": array.shape,
                b"data": array.tobytes(),
            }
        np.save(content := io.BytesIO(), array)
        return {"__ndarray_class__": True, "as_npy": content.getvalue()}

    def stop(self):
        self.stopped = True
        self.thread.join()


class NewerGroot(Groot):
    newer = True


class Web(StandIn):
    def start(self, tls=None):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                allowed = not stand_in.token or self.headers["Authorization"] == f"Bearer {stand_in.token}"
                with suppress(SystemExit, ConnectionError):
                    status, reply = stand_in.handle(self.path, body) if allowed else (401, "")
                    content = json.dumps(reply, default=stand_in.array_out).encode()
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(content)))
                    self.end_headers()
                    self.wfile.write(content)

            def log_message(self, *words):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{type(self).__name__.lower()}://127.0.0.1:{self.server.server_port}"
        self.run(lambda: self.server.serve_forever(0.02))

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


class OpenVla(Web):
    def handle(self, path, body):
        def array_in(found):
            if "__numpy__" not in found:
                return found
            return np.frombuffer(base64.b64decode(found["__numpy__"]), found["dtype"]).reshape(found["shape"])

        assert path == "/act"
        try:
            return 200, self.answer(json.loads(body, object_hook=array_in))["actions"]
        except Exception:
            return 200, "error"

    def array_out(self, array):
        return {"__numpy__": base64.b64encode(array.tobytes()).decode(), "dtype": array.dtype.str, "shape": array.shape}


class UavFlow(Web):
    def handle(self, path, body):
        if path != "/predict":
            self.resets += path == "/reset"
            return 404, "Not Found"
        request = json.loads(body)
        request["image"] = np.array(Image.open(io.BytesIO(base64.b64decode(request["image"]))))
        try:
            reply = self.answer(request)
        except Exception as error:
            return 500, {"status": "error", "message": str(error)}
        return 200, {"action" if key == "actions" else key: value for key, value in reply.items()}

    def array_out(self, array):
        return array.tolist()


STAND_INS = {"openpi": OpenPi, "groot": Groot, "newer groot": NewerGroot, "openvla": OpenVla, "uavflow": UavFlow}


@pytest.fixture(params=STAND_INS)
def protocol(request):
    return request.param


@pytest.fixture
def stand_in():
    with ExitStack() as running:

        def start(protocol, policy, token=None, metadata=None, **where):
            server = STAND_INS[protocol](policy, token, metadata)
            server.start(**where)
            running.callback(server.stop)
            return server

        yield start


@pytest.fixture
def served():
    """Puts an agent behind Flyproof's own server, and gives the URL."""
    with ExitStack() as running:

        def start(make, copies=4, token=None):
            listener = socket.create_server(("127.0.0.1", 0))
            server = make_server(Copies(make, copies), listener, token)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            running.callback(server.shutdown)
            return f"openpi://127.0.0.1:{listener.getsockname()[1]}"

        yield start


@pytest.fixture
def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def agent_file(tmp_path):
    def write(url, **keys):
        path = tmp_path / "agent.yaml"
        path.write_text(json.dumps({"agent": url, **keys}, indent=1))
        return str(path)

    return write


@pytest.fixture(autouse=True)
def own_lock_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture(scope="session")
def backend():
    with closing(make_backend("bullet")) as backend:
        yield backend


@pytest.fixture(scope="session")
def episode():
    return make_episode(load_scenario("orbit"), 0, "val")
