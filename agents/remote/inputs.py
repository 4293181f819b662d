"""An observation in a server's terms."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.remote.wiring import METRES, RADIANS, ObservationWiring, Wiring
from flyproof.core.frames import turned, wrap
from flyproof.envs.observation import Observation


class Inputs(NamedTuple):
    """The parts of one request, each by its key."""

    images: dict[str, NDArray[np.uint8]]
    states: dict[str, NDArray[np.float32]]
    texts: dict[str, str]
    others: dict[str, Any]
    step: float  # the time, in periods of an action

    def merged(self) -> dict[str, Any]:
        """As one map, in which the key `a::b` is b within a."""
        merged: dict[str, Any] = {}
        for key, value in (self.images | self.states | self.texts | self.others).items():
            *outer, last = key.split("::")
            level = merged
            for name in outer:
                level = level.setdefault(name, {})
            level[last] = value
        return merged


def inputs_of(observation: Observation, wiring: Wiring, seed: int, first: bool) -> Inputs:
    """`first` says that the episode has had no request yet."""
    wanted = wiring.observation
    images = {}
    if (image := observation.image) is not None:
        image = image[..., ::-1] if wanted.colors == "bgr" else image
        image = np.ascontiguousarray(image.transpose(2, 0, 1) if wanted.image_layout == "chw" else image)
        images = dict.fromkeys(wanted.image, image) | dict.fromkeys(wanted.blank_images, np.zeros_like(image))
    terms = _terms(observation, wanted)
    states = {key: np.array([terms[name] for name in names], np.float32) for key, names in wanted.state.items()}
    others: dict[str, Any] = {
        **wanted.constants,
        **dict.fromkeys(wanted.seed, seed),
        **dict.fromkeys(wanted.reset, first),
    }
    if observation.depth is not None:
        others |= dict.fromkeys(wanted.depth, observation.depth / np.float32(METRES[wanted.length]))
    texts = dict.fromkeys(wanted.instruction, observation.instruction)
    return Inputs(images, states, texts, others, observation.time / wiring.action.period)


def _terms(observation: Observation, wanted: ObservationWiring) -> dict[str, float]:
    odometry = observation.odometry
    from_metres = np.linalg.inv(wanted.to_metres)
    position, velocity = odometry.position @ from_metres, turned(odometry.velocity, -odometry.yaw) @ from_metres
    terms = {
        **dict(zip(("x", "y", "z", "vx", "vy", "vz"), (*position, *velocity), strict=True)),
        "yaw": wrap(odometry.yaw) / wanted.to_yaw,
        "turned": odometry.yaw / wanted.to_yaw,
        "sin_yaw": math.sin(math.copysign(1.0, wanted.to_yaw) * odometry.yaw),
        "cos_yaw": math.cos(odometry.yaw),
        "tilt": odometry.tilt / RADIANS[wanted.angle],
        "path_length": odometry.path_length / METRES[wanted.length],
        "time": observation.time,
        "zero": 0.0,
    }
    return {name: value + 0.0 for name, value in terms.items()}  # not -0.0: some servers print the state into a prompt
