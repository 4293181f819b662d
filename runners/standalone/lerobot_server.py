"""Serve a LeRobot checkpoint that was fine-tuned on a `flyproof collect` dataset, over the openpi protocol.

Run it in LeRobot's own environment, with `websockets` and `msgpack` added:

    python lerobot_server.py outputs/train/checkpoints/last/pretrained_model
    flyproof run --agent openpi://127.0.0.1:8000 --scenario orbit
"""

import argparse
import hashlib
import itertools
import threading
import traceback
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
import torch
from lerobot.configs.policies import PreTrainedConfig
from lerobot.policies.factory import get_policy_class, make_pre_post_processors
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

STATE = ["x", "y", "z", "turned", "tilt"]  # the dataset's columns, in the words of Flyproof's wiring
ACTION = ["x", "y", "z", "yaw", "tilt", "stop", "decline"]  # a dataset with no refusals lacks the last
IMAGES = "observation.images."


class Policy:
    """Answers one request at a time and remembers nothing between them, so connections cannot disturb each other."""

    def __init__(self, checkpoint: Path, device: str, camera: str | None, image_size: int | None) -> None:
        config = PreTrainedConfig.from_pretrained(checkpoint)
        config.device = device
        columns = ACTION[: config.action_feature.shape[0]]
        if config.action_feature.shape[0] not in (len(ACTION) - 1, len(ACTION)):
            raise SystemExit(f"{checkpoint} has {config.action_feature.shape[0]} actions, not Flyproof's 6 or 7.")
        if config.n_obs_steps != 1:
            raise SystemExit(f"{checkpoint} reads {config.n_obs_steps} frames at a time, and this server gives one.")
        self._camera = camera or next(iter(config.image_features))
        if self._camera not in config.image_features:
            raise SystemExit(f"{checkpoint} has no camera {self._camera}, only {', '.join(config.image_features)}.")
        # A checkpoint that kept the dataset's name for its camera has kept those of the vehicle's other cameras too.
        kept = config.image_features if self._camera == f"{IMAGES}front" else ()
        self._others = [key for key in kept if key != self._camera and not key.startswith(f"{IMAGES}empty_camera")]
        self._model = get_policy_class(config.type).from_pretrained(checkpoint, config=config).eval()
        self._before, self._after = make_pre_post_processors(
            config, str(checkpoint), preprocessor_overrides={"device_processor": {"device": device}}
        )
        self._lock = threading.Lock()
        _, height, width = config.image_features[self._camera].shape
        observation: dict[str, Any] = {
            "image": "image",
            "image_size": [image_size or width, image_size or height],
            "instruction": "prompt",
            "state": {"state": STATE},
            "seed": "seed",
        }
        if self._others:
            observation["cameras"] = {key.removeprefix(IMAGES): key for key in self._others}
        action = {"key": "actions", "kind": "velocity", "period": 0.1, "columns": columns}
        wiring = {"rate": 2, "observation": observation, "action": action}
        self.metadata = {
            "policy": config.type,
            "flyproof": {"format": 1, "weights": _hash(checkpoint), "wiring": wiring},
        }

    def infer(self, request: dict[str, Any], number: int) -> np.ndarray:
        batch = {
            self._camera: torch.tensor(request["image"]).permute(2, 0, 1) / 255,
            **{key: torch.tensor(request[key]).permute(2, 0, 1) / 255 for key in self._others},
            "observation.state": torch.tensor(request["state"], dtype=torch.float32),
            "task": request["prompt"],
        }
        with self._lock, torch.inference_mode():
            torch.manual_seed(int(request.get("seed", 0)) * 100_003 + number)  # so that flights repeat
            self._model.reset()
            chunk = self._model.predict_action_chunk(self._before(batch))
            # A row at a time, as LeRobot's own server does: some post-processors keep only a chunk's last row.
            return torch.cat([self._after(row) for row in chunk.unbind(1)]).float().cpu().numpy()

    def answer(self, connection: ServerConnection) -> None:
        try:
            connection.send(msgpack.packb(self.metadata))
            for number in itertools.count():
                actions = self.infer(msgpack.unpackb(connection.recv(), object_hook=_array), number)
                array = {b"__ndarray__": True, b"data": actions.tobytes(), b"dtype": "<f4", b"shape": actions.shape}
                connection.send(msgpack.packb({"actions": array}))
        except ConnectionClosed:
            pass
        except Exception as error:
            traceback.print_exc()
            connection.send(f"{type(error).__name__}: {error}")
            connection.close(1011)


def _array(found: dict[Any, Any]) -> Any:
    """`frombuffer` refuses object arrays, so nothing that arrives can be a pickle."""
    if b"__ndarray__" in found:
        return np.frombuffer(found[b"data"], found[b"dtype"]).reshape(found[b"shape"])
    return found


def _hash(checkpoint: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(checkpoint.glob("*.safetensors")):
        with path.open("rb") as file:
            while block := file.read(2**24):
                digest.update(block)
    return digest.hexdigest()[:16]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint", type=Path, help="a pretrained_model folder")
    parser.add_argument("--host", default="127.0.0.1", help="anyone who can reach it can use the policy")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--camera", help="the checkpoint's image feature that was trained; default: its first")
    parser.add_argument("--image-size", type=int, help="the dataset's, if the checkpoint declares another")
    arguments = parser.parse_args()
    if not (arguments.checkpoint / "config.json").is_file():
        parser.error(f"{arguments.checkpoint} is not a LeRobot checkpoint: it has no config.json")
    policy = Policy(arguments.checkpoint, arguments.device, arguments.camera, arguments.image_size)
    options: dict[str, Any] = {"compression": None, "max_size": 2**26, "ping_interval": None}
    # origins=[None] turns away web pages, which could otherwise reach a server on loopback.
    with serve(policy.answer, arguments.host, arguments.port, origins=[None], **options) as server:
        print(f"Serving on openpi://{arguments.host}:{server.socket.getsockname()[1]}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
