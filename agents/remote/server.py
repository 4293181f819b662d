"""Any agent behind openpi's protocol."""

import hmac
import http
import logging
import math
import os
import queue
import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from flyproof.agents.agent import FREE_TEXT, Agent, AgentCard, AgentUnavailableError, read_card
from flyproof.agents.batching import EpisodeAdapter, one_at_a_time
from flyproof.agents.plans import Decline, Plan, Stop
from flyproof.agents.provenance import declared_digests, provenance_of, watch_files
from flyproof.agents.remote import native
from flyproof.agents.remote.arrays import MAX_MESSAGE, pack, unpack
from flyproof.agents.secrets import Secrets
from flyproof.agents.trajectory import TILT, YAW, anchor
from flyproof.agents.validation import plan_fault
from flyproof.core.errors import import_extra
from flyproof.core.frames import Pose, level, rotation_matrix, turned, wrap
from flyproof.envs.backend import camera_pose
from flyproof.envs.observation import OPTICAL_AXES, CameraImage, Observation, Odometry
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.sensors import FORWARD, Intrinsics
from flyproof.scenarios.vehicle import Vehicle

IMAGE, DEPTH, STATE, TILT_KEY = "observation/image", "observation/depth", "observation/state", "observation/tilt"
INTRINSICS = "observation/intrinsics"
FREE_WORDS = {"notes", "reason"}  # of a plan, where an agent may repeat an option
HANDOVER = 1.0  # s to wait for a copy whose client has just hung up, before loading another
INTERNAL_ERROR, TRY_AGAIN = 1011, 1013  # WebSocket close codes

_log = logging.getLogger("flyproof")


class Copies:
    """An agent remembers its episode, so each connection needs a copy of its own. They are loaded only as needed."""

    def __init__(self, make: Callable[[], Agent], most: int) -> None:
        self._make, self._most = make, most
        self._unmade = threading.Semaphore(most - 1)
        self._idle: queue.SimpleQueue[Agent] = queue.SimpleQueue()
        self._home = Path.cwd()
        with watch_files() as opened:
            first = make()
        self.card, self.secrets = read_card(first), provenance_of(first).secrets
        self.files = declared_digests(provenance_of(first), opened)
        self._idle.put(first)

    @contextmanager
    def borrow(self) -> Iterator[Agent]:
        try:
            agent = self._idle.get(timeout=HANDOVER)
        except queue.Empty:
            if not self._unmade.acquire(blocking=False):
                raise AgentUnavailableError(f"all {self._most} copies of the agent are flying; see --copies") from None
            agent = self._another()
        flown = one_at_a_time(agent, self.card)
        try:
            yield flown
        finally:
            if isinstance(flown, EpisodeAdapter):
                try:
                    flown.end()
                except (Exception, SystemExit):
                    _log.error("end_episode failed.\n%s", self.secrets.hide(traceback.format_exc()))
            self._idle.put(agent)

    def _another(self) -> Agent:
        try:
            with watch_files() as opened:
                os.chdir(self._home)  # an earlier copy may have left it, as this one will
                agent = self._make()
            if agent.card != self.card or declared_digests(provenance_of(agent), opened) != self.files:
                raise ValueError("its files have changed since the server started")
        except Exception as error:
            self._unmade.release()
            raise AgentUnavailableError(f"another copy of the agent could not be loaded: {error}") from error
        return agent


def make_server(copies: Copies, listener: socket.socket, token: str | None = None) -> Any:
    """A server on that listening socket, with `serve_forever` and `shutdown`."""
    serve = import_extra("websockets.sync.server", "remote").serve
    from websockets.exceptions import ConnectionClosed

    greeting = pack(_metadata(copies))
    hidden = copies.secrets.hide_in_error  # the client writes what it is told into a run

    def screen(connection: Any, request: Any) -> Any:
        if request.path == "/healthz":
            return connection.respond(http.HTTPStatus.OK, "OK\n")
        offered = "".join(request.headers.get_all("Authorization")).encode(errors="replace")
        if token and not hmac.compare_digest(offered, f"Api-Key {token}".encode()):
            return connection.respond(http.HTTPStatus.UNAUTHORIZED, "A valid Api-Key is needed.\n")
        return None

    def attend(connection: Any) -> None:
        with suppress(ConnectionClosed):
            try:
                with copies.borrow() as agent:
                    connection.send(greeting)
                    conversation = _Conversation(agent, copies.card, copies.secrets)
                    for message in connection:
                        connection.send(pack(conversation.answer(unpack(message))))
            except ConnectionClosed:
                raise
            except AgentUnavailableError as error:
                connection.close(TRY_AGAIN, ascii(hidden(str(error)))[1:-1][:120])
            except (Exception, SystemExit) as error:
                _log.error("A request failed.\n%s", copies.secrets.hide(traceback.format_exc()))
                connection.send(hidden(f"{type(error).__name__}: {error}"))
                connection.close(INTERNAL_ERROR)

    return serve(
        attend,
        sock=listener,
        origins=[None],  # or any web page open on this machine could drive it
        process_request=screen,
        compression=None,
        max_size=MAX_MESSAGE,
        ping_interval=None,
    )


def _metadata(copies: Copies) -> dict[str, Any]:
    card = copies.card
    width, height = card.image_size or (1, 1)
    observation: dict[str, Any] = {
        "image": [IMAGE] if card.image_size else [],
        "image_size": [width, height],
        "seed": "seed",
    }
    observation |= {
        "depth": [DEPTH] if card.depth else [],
        "state": {STATE: ["x", "y", "z", "yaw"], TILT_KEY: ["tilt"]},
    }
    if card.image_size:
        observation["intrinsics"] = {FORWARD: INTRINSICS}
    wiring = {"rate": card.rate, "latency": card.latency, "executor": card.executor, "observation": observation}
    wiring["trained_for"] = card.trained_for
    wiring["action"] = {"key": ["actions", "tilts"], "columns": ["x", "y", "z", "yaw", "tilt"]}
    said = copies.secrets.hide_within({name: getattr(card, name) for name in FREE_TEXT})
    identity = {"card": asdict(card) | said, "weights": said["weights"], "files": copies.files}
    return {native.KEY: {"format": native.FORMAT, **identity, "wiring": wiring}}


class _Conversation:
    """One connection's requests."""

    def __init__(self, agent: Agent, card: AgentCard, secrets: Secrets) -> None:
        self._agent, self._card, self._secrets = agent, card, secrets
        self._last: Observation | None = None

    def answer(self, request: Any) -> dict[str, Any]:
        if not isinstance(request, dict):
            raise TypeError("a request is a msgpack map")
        return {native.KEY: self._call(request[native.KEY])} if native.KEY in request else self._infer(request)

    def _call(self, call: dict[str, Any]) -> dict[str, Any]:
        """Flyproof's own client."""
        if call.get("pose"):
            self._pose = Pose(*call["pose"])
        if call["call"] == "act":
            message = native.plan_message(self._agent.act(native.read_observation(call)))
            return message | self._secrets.hide_within({key: message[key] for key in message.keys() & FREE_WORDS})
        if call["call"] == "reset":
            self._agent.reset(call["seed"])
        elif self._card.sees_truth:
            try:
                episode = native.read_episode(call["episode"])
            except LookupError as error:  # no fault of the policy's
                raise AgentUnavailableError(str(error)) from error
            self._agent.reveal(episode, lambda: self._pose)
        return {}

    def _infer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Any openpi client. An episode begins with the connection, or with a request that says `reset`."""
        card = self._card
        if card.sees_truth:
            raise ValueError("this agent needs the simulator's truth, which only Flyproof's own client can give")
        if needs := [*card.sensors, *card.image_sizes, *(["a history"] if card.history else [])]:
            raise ValueError(f"this agent reads {', '.join(needs)}, which only Flyproof's own client can give")
        if self._last is None or request.get("reset"):
            self._last = None
            self._agent.reset(int(request.get("seed", 0)))
        observation = self._last = _observation(request, card, self._last)
        plan = self._agent.act(observation)
        if fault := plan_fault(plan, card, observation.odometry):
            raise ValueError(f"the agent's plan is invalid: {fault}")
        reply = _as_velocities(plan, observation.odometry)
        return reply | {"decline": self._secrets.hide(plan.reason) or True} if isinstance(plan, Decline) else reply


def _observation(request: dict[str, Any], card: AgentCard, last: Observation | None) -> Observation:
    """Velocity and distance flown are worked out from successive states, and the camera is the default vehicle's."""

    def array(key: str, shape: tuple[int, ...]) -> Any:
        if key not in request or np.shape(request[key]) != shape:
            found = f"has shape {np.shape(request[key])}" if key in request else "is missing"
            raise ValueError(f"{key!r} {found}; this agent needs an array of shape {shape}")
        return np.asarray(request[key])

    width, height = card.image_size or (0, 0)
    image = array(IMAGE, (height, width, 3)) if card.image_size else None
    if image is not None and image.dtype != np.uint8:
        raise ValueError(f"{IMAGE!r} holds {image.dtype}, not uint8")
    depth = array(DEPTH, (height, width)).astype(np.float32) if card.depth else None
    state = array(STATE, (4,)).astype(float) if STATE in request else np.zeros(4)
    position, yaw, tilt = state[:3], float(state[3]), np.asarray(request.get(TILT_KEY, 0.0), dtype=float).item()
    time = float(request.get("time", last.time + 1 / card.rate if last else 0.0))
    velocity, path_length = np.zeros(3), 0.0
    if last is not None:
        before = last.odometry
        yaw = before.yaw + wrap(yaw - before.yaw)
        velocity = (position - before.position) / max(time - last.time, 1e-3)
        path_length = before.path_length + math.dist(position, before.position)
    vehicle = Vehicle()
    camera = camera_pose(vehicle, position, level(yaw), tilt)
    rotation = rotation_matrix(camera.quaternion) @ OPTICAL_AXES
    odometry = Odometry(position, yaw, velocity, path_length, camera.position, rotation, tilt)
    observation = Observation(str(request.get("prompt", "")), time, odometry, image, depth, radius=vehicle.radius)
    if image is None:
        return observation
    lens = Intrinsics.of(vehicle.camera.fov_deg, width, height)
    if INTRINSICS in request:
        (fx, _, cx), (_, fy, cy), _ = array(INTRINSICS, (3, 3)).astype(float).tolist()
        lens = Intrinsics(width, height, fx, fy, cx, cy)
    taken = CameraImage(time, image, depth, lens, camera.position, rotation)
    return replace(observation, intrinsics=lens, cameras={FORWARD: taken})


def _as_velocities(plan: Plan, odometry: Odometry) -> dict[str, Any]:
    """Any plan as heading-frame velocities, one row each control period, with the camera's tilt at each."""
    if isinstance(plan, Stop):
        return {
            "actions": np.zeros((1, 4), np.float32),
            "tilts": np.full((1, 1), odometry.tilt, np.float32),
            "done": True,
        }
    path = anchor(plan, odometry)
    states = path.at(CONTROL_DT * np.arange(max(1, round(path.end / CONTROL_DT)) + 1, dtype=np.float64))
    rates = np.diff(states, axis=0) / CONTROL_DT
    headings = (states[:-1, YAW] + states[1:, YAW]) / 2
    rows = [[*turned(rate, -heading), rate[YAW]] for rate, heading in zip(rates, headings, strict=True)]
    return {"actions": np.array(rows, np.float32), "tilts": states[1:, [TILT]].astype(np.float32), "done": False}
