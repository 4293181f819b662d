"""The client of Isaac-GR00T's `PolicyServer`: msgpack over a ZeroMQ request socket."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from flyproof.agents.remote.arrays import MAX_MESSAGE, as_msgpack_numpy, as_npy, pack, unpack
from flyproof.agents.remote.inputs import Inputs
from flyproof.agents.remote.link import Link, ReportedError, TokenError
from flyproof.core.errors import InputError, import_extra


class GrootLink(Link):
    """See `Link`. The server's modality configuration gives the keys, and how many past frames it wants."""

    STACKS_IMAGES = False
    _held: ExitStack | None = None

    def open(self) -> dict[str, Any]:
        if self.settings.tls:
            raise InputError("Isaac-GR00T's server has no TLS: reach it through an SSH tunnel.")
        zmq = import_extra("zmq", "remote")
        self.dial().close()  # ZeroMQ would try for ever, and not say why
        self._held = ExitStack()
        context = zmq.Context()
        self._held.callback(context.destroy, linger=0)
        self._socket = context.socket(zmq.REQ)
        self._socket.maxmsgsize, self._socket.sndtimeo = MAX_MESSAGE, round(1000 * self.timeout)
        self._socket.ipv6 = ":" in self.address.host
        # Without the monitor a dead server is only silent, and its episode would be failed as the policy's slowness.
        self._hang_ups = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        self._socket.connect(f"tcp://{self.address.authority}")
        self._encoder = as_npy
        self._past: list[Inputs] = []
        configs = self._call("get_modality_config")
        if not isinstance(configs, dict) or not all(isinstance(config, dict) for config in configs.values()):
            raise ValueError("its modality configuration is not a map of maps")
        newer = any("__ModalityConfig__" in config for config in configs.values())
        if self.settings.arrays == "msgpack-numpy" or (newer and self.settings.arrays is None):
            self._encoder = as_msgpack_numpy
        self._modalities = {name: config.get("as_json", config) for name, config in configs.items()}
        if not all(isinstance(config, dict) for config in self._modalities.values()):
            raise ValueError("its modality configuration is that of a release before N1.6")
        return self._modalities

    def usual_wiring(self) -> Mapping[str, Any]:
        video, state, language, action = (
            self._modalities.get(name, {}).get("modality_keys", [fallback])
            for name, fallback in (("video", "image"), ("state", "state"), ("language", "task"), ("action", "actions"))
        )
        given = self.settings.observation.model_fields_set
        for key, keys in (("image", video), ("state", state)):
            if len(keys) > 1 and key not in given:
                raise InputError(f"{self.address} wants {', '.join(keys)}: say what each is in observation.{key}.")
        layout = dict.fromkeys(state, ("x", "y", "z", "yaw"))
        return {"observation": {"image": video, "state": layout, "instruction": language}, "action": {"key": action}}

    def reset(self) -> None:
        self._past = []
        self._call("reset", {"options": None})

    def request(self, inputs: Inputs) -> dict[str, Any]:
        """Arrays are (batch, time, ...). A past step is the request nearest to it, so the first stands for earlier."""
        self._past.append(inputs)
        offsets = {name: self._modalities.get(name, {}).get("delta_indices", [0]) for name in ("video", "state")}
        video, state = (
            [min(self._past, key=lambda past: abs(past.step - inputs.step - offset)) for offset in each]
            for each in offsets.values()
        )
        oldest = min(past.step for past in video + state)
        self._past = [past for past in self._past if past.step >= oldest]
        observation = {
            "video": {key: np.stack([past.images[key] for past in video])[None] for key in inputs.images},
            "state": {key: np.stack([past.states[key] for past in state])[None] for key in inputs.states},
            "language": {key: [[text]] for key, text in inputs.texts.items()},
        }
        return {"observation": observation, "options": inputs.others or None}

    def ask(self, request: dict[str, Any]) -> Any:
        match self._call("get_action", request):
            case [dict(action), dict(info)]:
                return info | action
        raise ValueError("it is not the pair [action, info]")

    def close(self) -> None:
        if self._held is not None:
            self._held.close()

    def _call(self, endpoint: str, data: dict[str, Any] | None = None) -> Any:
        import zmq

        message = {"endpoint": endpoint, "data": data, "api_token": self.token}
        try:
            self._socket.send(pack({key: value for key, value in message.items() if value}, self._encoder))
            ready, _, _ = zmq.select([self._socket, self._hang_ups], [], [], self.timeout)
            if self._socket not in ready:
                raise ConnectionError("it hung up") if ready else TimeoutError()
            content = self._socket.recv()
        except zmq.ZMQError as error:
            raise ConnectionError(str(error)) from error
        reply = {"error": "ERROR"} if content == b"ERROR" else unpack(content)
        if isinstance(reply, dict) and "error" in reply:
            said = str(reply["error"])
            raise TokenError(said) if said.startswith("Unauthorized") else ReportedError(said)
        return reply
