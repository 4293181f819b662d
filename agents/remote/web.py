"""The clients of OpenVLA's `deploy.py` and of UAV-Flow's server: JSON over HTTP."""

import base64
import http.client
import io
import json
import ssl
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from PIL import Image

from flyproof.agents.remote.arrays import MAX_MESSAGE, as_json_numpy, decode
from flyproof.agents.remote.inputs import Inputs
from flyproof.agents.remote.link import Link, ReportedError, TokenError


class _HttpLink(Link):
    def open(self) -> dict[str, Any]:
        """Neither server has a route that describes it, and both listen only once their model is loaded."""
        self.dial().close()
        return {}

    def _post(self, route: str, request: dict[str, Any]) -> tuple[int, bytes]:
        """A redirect is not followed, and no proxy is used: the token goes only where the user said."""
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        with closing(http.client.HTTPConnection(self.address.host, self.address.port)) as connection:
            connection.sock = self.dial()
            if self.settings.tls:
                secure = ssl.create_default_context()
                connection.sock = secure.wrap_socket(connection.sock, server_hostname=self.address.host)
            try:
                connection.request("POST", route, json.dumps(request, default=as_json_numpy).encode(), headers)
                with connection.getresponse() as response:
                    status, body = response.status, response.read(MAX_MESSAGE + 1)
                    if len(body) > MAX_MESSAGE:
                        raise ValueError(f"it is larger than {MAX_MESSAGE // 2**20} MiB")
                    if response.length:
                        raise ConnectionError("it hung up in the middle of its reply")
            except http.client.HTTPException as error:
                raise ConnectionError(f"{type(error).__name__}: {error}") from error
        if status in (401, 403):
            raise TokenError(f"HTTP {status}")
        return status, body

    def _reply(self, route: str, request: dict[str, Any]) -> Any:
        status, body = self._post(route, request)
        if status in (400, 422, 500):
            raise ReportedError(_complaint(body) or f"HTTP {status}")
        if status != 200:  # a gateway's answer, or another program's: no policy was asked
            raise ConnectionError(f"POST {route} gave HTTP {status}")
        return json.loads(body, object_hook=decode)


class OpenVlaLink(_HttpLink):
    """See `Link`."""

    def usual_wiring(self) -> Mapping[str, Any]:
        return {"observation": {"image": "image", "instruction": "instruction", "state": {}}}

    def ask(self, request: dict[str, Any]) -> Any:
        reply = self._reply("/act", request)
        if isinstance(reply, str):  # with status 200
            raise ReportedError(f"{reply}; the reason is in its own log, and is often a missing unnorm_key")
        return reply if isinstance(reply, dict) else {"actions": reply}


class UavFlowLink(_HttpLink):
    """See `Link`."""

    STACKS_IMAGES = False

    def usual_wiring(self) -> Mapping[str, Any]:
        unreal = {"axes": "fru", "length": "cm"}
        state = {"proprio": ("x", "y", "z", "yaw")}
        return {
            "observation": {"image": "image", "instruction": "instr", "state": state, "angle": "deg", **unreal},
            "action": {"key": "action", "kind": "pose", "period": 0.2, **unreal},
        }

    def reset(self) -> None:
        status, body = self._post("/reset", {})
        if status == 500:  # any other status means at most that there is no such route, as on the reference server
            raise ReportedError(_complaint(body))

    def request(self, inputs: Inputs) -> dict[str, Any]:
        request = inputs.merged()
        for key, image in inputs.images.items():
            png = io.BytesIO()
            Image.fromarray(image).save(png, "PNG", compress_level=1)
            request[key] = base64.b64encode(png.getvalue()).decode()
        return request | {key: state.tolist() for key, state in inputs.states.items()}

    def ask(self, request: dict[str, Any]) -> Any:
        return self._reply("/predict", request)


def _complaint(body: bytes) -> str:
    try:
        return str(json.loads(body)["message"])
    except (ValueError, KeyError, TypeError):
        return " ".join(body.decode(errors="replace").split())
