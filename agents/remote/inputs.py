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
    moments = (*observation.history, observation)

    def over_time(frames: list[Any]) -> Any:
        return np.ascontiguousarray(np.stack(frames) if wanted.history else frames[0])

    def laid_out(frames: list[Any]) -> NDArray[np.uint8]:
        frames = [frame[..., ::-1] if wanted.colors == "bgr" else frame for frame in frames]
        return over_time([frame.transpose(2, 0, 1) if wanted.image_layout == "chw" else frame for frame in frames])

    images, depths = {}, {}
    if observation.image is not None:
        image = laid_out([moment.image for moment in moments])
        images = dict.fromkeys(wanted.image, image) | dict.fromkeys(wanted.blank_images, np.zeros_like(image))
    for name, keys in wanted.cameras.items():
        images |= dict.fromkeys(keys, laid_out([moment.cameras[name].image for moment in moments]))
    if observation.depth is not None:
        depths = dict.fromkeys(wanted.depth, over_time([moment.depth for moment in moments]))
    for name, keys in wanted.camera_depths.items():
        depths |= dict.fromkeys(keys, over_time([moment.cameras[name].depth for moment in moments]))
    others: dict[str, Any] = {
        **wanted.constants,
        **dict.fromkeys(wanted.seed, seed),
        **dict.fromkeys(wanted.reset, first),
        **{key: depth / np.float32(METRES[wanted.length]) for key, depth in depths.items()},
    }
    for name, keys in wanted.intrinsics.items():
        others |= dict.fromkeys(keys, observation.cameras[name].intrinsics.matrix.astype(np.float32))
    texts = dict.fromkeys(wanted.instruction, observation.instruction)
    return Inputs(images, _states(observation, wanted), texts, others, observation.time / wiring.action.period)


def _states(observation: Observation, wanted: ObservationWiring) -> dict[str, NDArray[np.float32]]:
    terms = _terms(observation, wanted)
    states = {key: [terms[name] for name in names] for key, names in wanted.state.items()}
    for name, keys in wanted.ranges.items():
        states |= {key: [_finite(observation.ranges[name] / METRES[wanted.length])] for key in keys}
    if imu := observation.imu:
        axes = wanted.to_metres / METRES[wanted.length]
        # An angular velocity is an axial vector, so it changes sign on left-handed axes.
        spin = axes @ imu.angular_velocity * np.linalg.det(axes) / RADIANS[wanted.angle]
        states |= {key: [*axes @ imu.acceleration / METRES[wanted.length], *spin] for key in wanted.imu}
    return {key: np.array(values, np.float32) for key, values in states.items()}


def _finite(value: float) -> float:
    """Neither JSON nor a network takes infinity."""
    return value if math.isfinite(value) else -1.0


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
        "landed": float(observation.landed),
        "energy_used": observation.energy_used,
        "energy_left": _finite(observation.energy_left),
    }
    return {name: value + 0.0 for name, value in terms.items()}  # not -0.0: some servers print the state into a prompt
