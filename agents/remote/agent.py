"""A policy behind a server, as an agent."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from flyproof.agents.agent import AgentCard, AgentUnavailableError, DeadlineError, SharedAgent, card_fault
from flyproof.agents.files import options_hash
from flyproof.agents.plans import Plan, Steps, Stop
from flyproof.agents.provenance import Provenance
from flyproof.agents.remote import native
from flyproof.agents.remote.actions import ColumnsError, ShapeError, read_reply, steps_through
from flyproof.agents.remote.groot import GrootLink
from flyproof.agents.remote.inputs import inputs_of
from flyproof.agents.remote.link import Link, ReportedError, TokenError
from flyproof.agents.remote.openpi import OpenPiLink
from flyproof.agents.remote.queues import one_of
from flyproof.agents.remote.settings import Address, ServerSettings, read_token
from flyproof.agents.remote.web import OpenVlaLink, UavFlowLink
from flyproof.agents.remote.wiring import Wiring
from flyproof.agents.secrets import Secrets
from flyproof.agents.trajectory import Trajectory, anchor
from flyproof.agents.validation import WiringError
from flyproof.core.errors import InputError
from flyproof.core.frames import Pose
from flyproof.envs.observation import Observation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT
from flyproof.scenarios.sensors import FORWARD, IMU

LINKS: dict[str, type[Link]] = {
    "openpi": OpenPiLink,
    "groot": GrootLink,
    "openvla": OpenVlaLink,
    "uavflow": UavFlowLink,
}
TIMEOUT = 60.0  # s for a call made outside `seat`
LEAST_GREETING = 2.0  # s allowed for a server's first word, however short `wait` is
RETRY = 0.25  # s between tries of a server that may be starting
MAX_METADATA = 20_000  # characters of JSON kept in a run; of more, a hash is kept
MAX_COMPLAINT = 300  # characters kept of a server's own error

_log = logging.getLogger("flyproof")
_given_up: dict[Address, float] = {}  # when each last failed, so that retries do not all wait the full time again


class PolicyServerError(Exception):
    """The server was reached, and its policy failed: by an error, by slowness, or by a reply that is no plan."""


class ServerTimeoutError(PolicyServerError, DeadlineError):
    """By slowness."""


class RemoteAgent(SharedAgent):
    """Each episode has a connection of its own, so that nothing is left over from the one before."""

    def __init__(self, settings: ServerSettings, slot: int = 0) -> None:
        self.address = settings.addresses[slot % len(settings.addresses)]
        self.exchange: tuple[Any, Any] = (None, None)  # the latest request and reply, as on the wire
        self._settings, self._token = settings, read_token(settings.token_env)
        # Servers repeat requests in their errors, and those are written into the run.
        self._secrets = Secrets({**settings.observation.constants, "token": self._token})
        Provenance(self._secrets).attach(self)
        self._link: Link | None = None
        self._seated = False
        self._waited = False  # for the server to start, at the latest connection
        with one_of(settings.episodes_at_once, "episode", self.address), self.turn():
            link, metadata = self._connect(max(settings.wait, LEAST_GREETING))
            with closing(link):
                self._metadata = self._recorded(metadata)
                self._configure(link, metadata)

    @contextmanager
    def seat(self, deadline: float) -> Iterator[None]:
        """See `SharedAgent`."""
        with one_of(self._settings.episodes_at_once, "episode", self.address):
            with self.turn():
                self._reconnect(deadline)
            self._seated = True
            try:
                yield
            finally:
                self._seated = False
                self.close()

    def turn(self) -> AbstractContextManager[None]:
        """See `SharedAgent`."""
        return one_of(self._settings.requests_at_once, "request", self.address)

    def close(self) -> None:
        """Hang up. The next episode connects again."""
        link, self._link = self._link, None
        if link is not None:
            link.close()

    def reset(self, seed: int) -> None:
        if not self._seated:
            self._reconnect(TIMEOUT)
        self._seed, self._first, self._instruction = seed, True, ""
        self._true_pose: Callable[[], Pose] | None = None
        self._last_plan: tuple[float, Trajectory] | None = None  # with its capture, once the server has said "done"
        with self._talking() as link:
            if self.wiring is None:
                link.ask({native.KEY: {"call": "reset", "seed": seed}})
            else:
                link.reset()

    def reveal(self, episode: Episode, true_pose: Callable[[], Pose]) -> None:
        self._true_pose = true_pose
        call = {"call": "reveal", "episode": native.episode_message(episode), "pose": true_pose()}
        with self._talking() as link:
            link.ask({native.KEY: call})

    def act(self, observation: Observation) -> Plan:
        if self._last_plan is not None and observation.instruction == self._instruction:
            rest = _rest_of(*self._last_plan, observation)
            if isinstance(rest, Stop):  # if it is asked again, it is about new words
                self._last_plan = None
            return rest
        self._last_plan, self._instruction = None, observation.instruction
        with self._talking() as link:
            if self.wiring is None:
                call = {"call": "act", **native.observation_message(observation)}
                reply = self._ask(link, {native.KEY: call | {"pose": self._true_pose and self._true_pose()}})
                return native.read_plan(reply.get(native.KEY) if isinstance(reply, dict) else None)
            request = link.request(inputs_of(observation, self.wiring, self._seed, self._first))
            self._first = False
            plan, last = read_reply(self._ask(link, request), self.wiring.action, observation.odometry)
        if last and not isinstance(plan, Stop):
            self._last_plan = observation.time, anchor(plan, observation.odometry)
        return plan

    def _ask(self, link: Link, request: dict[str, Any]) -> Any:
        self.exchange = request, None
        self.exchange = request, link.ask(request)
        return self.exchange[1]

    def _configure(self, link: Link, metadata: dict[str, Any]) -> None:
        """The user's file overrides what the server announces, and that overrides what is usual for the protocol."""
        settings = self._settings
        announced = metadata.get(native.KEY, {})
        if not isinstance(announced, dict) or announced.get("format", native.FORMAT) != native.FORMAT:
            raise InputError(f"{self.address} speaks a newer format than this Flyproof: upgrade Flyproof.")
        given = settings.model_dump(include=set(Wiring.model_fields), exclude_unset=True)
        self.wiring: Wiring | None = None  # None: `flyproof serve`, which needs none
        if "card" in announced and not given.keys() & {"observation", "action"}:
            card = replace(
                self._served_card(announced["card"]),
                **{key: value for key, value in given.items() if value is not None},
            )
        else:
            self.wiring = Wiring.layered(link.usual_wiring(), announced.get("wiring", {}), given)
            if self.wiring.observation.history and not link.STACKS_IMAGES:
                raise InputError(
                    f"observation.history does not apply to {self.address.protocol}://. An Isaac-GR00T server says "
                    "itself which past frames it wants, and UAV-Flow's takes one."
                )
            card = _wired_card(self.wiring, self.address.protocol, str(announced.get("weights", "")))
        details: dict[str, Any] = {"protocol": self.address.protocol, "server": self._metadata}
        if self.wiring is not None:
            wiring = details["wiring"] = self.wiring.model_dump(mode="json")
            if constants := self.wiring.observation.constants:  # only their names and a hash: one may be a password
                wiring["observation"]["constants"] = sorted(constants)
                details["options"] = options_hash(constants, Path())
        self.card = replace(
            card,
            weights=card.weights or settings.label,
            label=settings.label or card.label,
            training=settings.training or card.training,
            details=details,
        )

    def _served_card(self, announced: Any) -> AgentCard:
        try:
            card = TypeAdapter(AgentCard).validate_python(announced)
        except ValidationError as error:
            raise InputError(f"{self.address} announces a bad card: {error.errors()[0]['msg']}.") from error
        if fault := card_fault(card):
            raise InputError(f"{self.address} announces a bad card: {fault}.")
        return card

    def _recorded(self, metadata: dict[str, Any]) -> Any:
        text = json.dumps(self._secrets.hide_within(_plain(metadata)), sort_keys=True)
        return json.loads(text) if len(text) <= MAX_METADATA else {"sha256": hashlib.sha256(text.encode()).hexdigest()}

    def _reconnect(self, timeout: float) -> None:
        self.close()
        # The greeting may have to wait for a request that an earlier episode gave up on.
        self._link, metadata = self._connect(max(timeout, self._settings.wait, LEAST_GREETING))
        self._link.timeout = timeout
        if self._recorded(metadata) != self._metadata:
            self.close()
            raise AgentUnavailableError(f"{self.address} now has other metadata: it may hold another checkpoint")
        if self._waited:  # a run answers this by warming it up, and checking that it is the same policy
            self.close()
            raise AgentUnavailableError(f"{self.address} was restarted")

    def _connect(self, timeout: float) -> tuple[Link, dict[str, Any]]:
        address, wait, began = self.address, self._settings.wait, time.monotonic()
        until = began if began - _given_up.get(address, -np.inf) < wait else began + wait
        self._waited = False
        while True:
            link = LINKS[address.protocol](address, self._settings, self._token, timeout)
            try:
                metadata = link.open()
            except (OSError, ValueError, ReportedError) as error:
                link.close()
                if isinstance(error, InputError):
                    raise
                if isinstance(error, TokenError) or not isinstance(error, OSError) or time.monotonic() >= until:
                    _given_up[address] = time.monotonic()
                    raise AgentUnavailableError(self._secrets.hide(self._why_not(error, timeout))) from None
                if not self._waited:
                    self._waited = True
                    _log.warning("Waiting up to %g s for a policy server at %s.", wait, address)
                time.sleep(RETRY)
            else:
                _given_up.pop(address, None)
                return link, metadata

    def _why_not(self, error: Exception, timeout: float) -> str:
        address = self.address
        if isinstance(error, TokenError):
            name = self._settings.token_env
            return f"{address} " + (f"refused the token in ${name}" if name else "wants a token: see token_env")
        if isinstance(error, TimeoutError):
            return f"{address} took the connection but said nothing for {timeout:g} s: it is stuck, or of another kind"
        if isinstance(error, OSError):
            return (
                f"no policy server is answering at {address} ({error.strerror or error}); "
                f"start it, or give it longer than wait={self._settings.wait:g} to load"
            )
        return f"{address} does not answer as such a server does: {self._complaint(error)}"

    @contextmanager
    def _talking(self) -> Iterator[Link]:
        """Says whose fault a failed call was. Only a server that is gone leaves the episode without a verdict."""
        link, address = self._link, self.address
        assert link is not None, "reset comes first"
        try:
            yield link
        except TimeoutError:
            raise ServerTimeoutError(
                f"{address} is too slow: no answer within the deadline of {link.timeout:g} s"
            ) from None
        except TokenError as error:
            raise AgentUnavailableError(self._why_not(error, link.timeout)) from None
        except OSError as error:
            raise AgentUnavailableError(f"lost {address} in mid-episode: {self._complaint(error)}") from None
        except ReportedError as error:
            raise PolicyServerError(f"{address} reported an error: {self._complaint(error)}") from None
        except ColumnsError as error:
            raise WiringError(f"{address} returned {self._complaint(error)}") from None
        except ShapeError as error:
            raise PolicyServerError(f"{address} returned {self._complaint(error)}") from None
        except ValueError as error:
            raise PolicyServerError(f"{address} sent a reply that cannot be read: {self._complaint(error)}") from None

    def _complaint(self, error: Exception) -> str:
        """Of a traceback, what follows its last frame."""
        lines = self._secrets.hide_in_error(str(error)).strip().splitlines()
        frames = [index for index, line in enumerate(lines) if line.startswith('  File "')]
        said = [line for line in lines[frames[-1] :] if not line.startswith(" ")] if frames else lines
        return " ".join(" ".join(said or lines).split())[:MAX_COMPLAINT]


def _wired_card(wiring: Wiring, protocol: str, weights: str) -> AgentCard:
    wanted = wiring.observation
    cameras = [*wanted.cameras, *wanted.camera_depths, *wanted.intrinsics]
    looks_forward = wanted.image or wanted.blank_images or wanted.depth or FORWARD in cameras
    return AgentCard(
        image_size=wanted.image_size if looks_forward else None,
        depth=bool(wanted.depth or wanted.camera_depths),
        sensors=(*wanted.ranges, *([IMU] if wanted.imu else [])),
        image_sizes=dict.fromkeys((name for name in cameras if name != FORWARD), wanted.image_size),
        history=wanted.history,
        history_period=wanted.history_period,
        rate=wiring.rate or 1 / max(wiring.action.period, CONTROL_DT),
        latency=wiring.latency,
        executor=wiring.executor,
        max_speed=wiring.max_speed,
        max_yaw_rate=wiring.max_yaw_rate,
        trained_for=wiring.trained_for,
        description=f"A policy served over the {protocol} protocol.",
        weights=weights,
    )


def _rest_of(capture: float, path: Trajectory, observation: Observation) -> Plan:
    """A reply that says "done" is flown to its end, as UAV-Flow's own evaluation does, and then the flight stops."""
    times = np.arange(observation.time - capture + CONTROL_DT, path.end + CONTROL_DT / 2, CONTROL_DT)
    if not len(times):
        return Stop()
    # Laid out from where the path is now, so that a vehicle which lags is not asked to leap.
    return Steps(steps_through(path.at(times)[:, :4], path.at(times[0] - CONTROL_DT)[:4]), CONTROL_DT)


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, list):
        return [_plain(each) for each in value]
    is_plain = isinstance(value, str | int | None) or (isinstance(value, float) and np.isfinite(value))
    return value if is_plain else str(value)
