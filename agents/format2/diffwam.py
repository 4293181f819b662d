"""DiffWAM of release 0.2.0: poses read out of a video model's features."""

from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import expit

from flyproof.agents.agent import Agent
from flyproof.agents.format2.geometry import geometry_of, median_scale, pooled, sensed_log_depth
from flyproof.agents.format2.looking import Seen, look
from flyproof.agents.format2.mission import Mission, unaided
from flyproof.agents.format2.reading import read_stages
from flyproof.agents.format2.stored import Array, StoredNetwork
from flyproof.agents.plans import Plan, Stop
from flyproof.agents.trajectory import camera_poses
from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation

POSE_TIMES = np.linspace(0.0, 5.0, 39)[1:]  # s
VIDEO_TIMES = np.array([0.0, 0.8, 2.0, 3.5, 5.0])  # s, of the image and the predicted frames
VIDEO_SHAPE = (1, 4, 32, 32, 3)
EVALUATIONS = 4  # of the video model in a whole prediction
DEPTHS = 3  # at which each is tapped
RECONSTRUCT = "reconstruct"  # in place of a readout's name: finish the video, and recover the path from it
STILL = 0.25  # m and rad within which a reconstructed path says that the task is done


class DiffWam(Agent):
    def __init__(self, weights: Path, readout: str = "full", depth: bool = False) -> None:
        self._network, self._readout = StoredNetwork(weights, "diffwam"), readout
        if self._network.first_format:
            if readout != "full" or depth:
                raise InputError(f"{weights} is of format 1, which has one readout and takes no depth.")
        elif readout not in (names := [*self._network.metadata["readouts"], RECONSTRUCT]):
            raise unknown_name("readout", readout, names)
        self.card = self._network.card("DiffWAM", 128, depth=depth, rate=2.5, latency=0.2, executor="fastdreamer")

    def reset(self, seed: int) -> None:
        self._twister = np.random.RandomState(seed)
        self._instruction: str | None = None

    def act(self, observation: Observation) -> Plan:
        network, image, odometry = self._network, observation.image, observation.odometry
        if observation.instruction != self._instruction:
            self._instruction, self._texts = observation.instruction, read_stages(network, observation.instruction)
            glimpses = [look(network, image, text, unaided(odometry)).estimate[0] for text in self._texts]
            self._mission = Mission(glimpses, odometry)
        situation = self._mission.situation(observation.time, odometry)
        seen = look(network, image, self._texts[self._mission.stage], situation)
        motion, completion = self._propose(seen, observation.depth, odometry.tilt)
        notes = {"stage": self._mission.stage + 1, "completion": round(completion, 3)}
        if self._mission.hear(observation.time, seen.estimate[0].astype(float), completion):
            return Stop(notes=notes)
        return camera_poses(POSE_TIMES, motion, odometry, notes)

    def _propose(self, seen: Seen, depth: Array | None, tilt: float) -> tuple[Floats, float]:
        """The change of x, y, z, yaw and tilt at each pose, and the probability that the stage is done."""
        run = self._network.run
        told = {name: getattr(seen, name) for name in ("context", "text", "estimate", "situation")}
        if self._network.first_format:
            motion, logit = run("readout-format-1", "readout", taps=self._predict(seen, 1)[0][0], **told)
            return motion[0].astype(float), float(expit(logit[0]))
        log_depth = run("depth", "depth", context=seen.context)[0][0] if depth is None else sensed_log_depth(depth)
        if self._readout == RECONSTRUCT:
            return self._reconstruct(seen, log_depth)
        tapping, (cells, scale) = self._network.metadata["readouts"][self._readout], geometry_of(log_depth)
        told |= {"taps": self._predict(seen, tapping["evaluations"])[0], "cells": cells[None], "scale": [scale]}
        skipped = np.arange(DEPTHS) < DEPTHS - tapping["depths"]
        positions, rotations, logit = run("readout", f"readouts.{self._readout}", skipped=skipped, **told)
        forward, left, _ = rotations[0].astype(float).T
        yaw = np.unwrap(np.r_[0.0, np.arctan2(-left[0], left[1])])[1:]
        tilts = np.arctan2(forward[2], forward[0] * np.cos(yaw) + forward[1] * np.sin(yaw))
        return np.column_stack([positions[0], yaw, tilts - tilt]), float(expit(logit[0]))

    def _reconstruct(self, seen: Seen, log_depth: Array) -> tuple[Floats, float]:
        video = self._predict(seen, EVALUATIONS)[1]
        motion, unscaled = self._network.run("reconstructor", "reconstructor", thumbnail=seen.thumbnail, video=video)
        knots = np.vstack([np.zeros(5), motion[0]])
        knots[:, :3] *= median_scale(pooled(log_depth, 4) - unscaled[0])
        return PchipInterpolator(VIDEO_TIMES, knots)(POSE_TIMES), float(np.abs(knots[:, :4]).max() < STILL)

    def _predict(self, seen: Seen, evaluations: int) -> tuple[Array, Array]:
        """The features of the first denoising evaluations, and the last one's guess at the video."""
        noisy, taps = self._noise(), []
        for left in range(EVALUATIONS, EVALUATIONS - evaluations, -1):
            inputs = {"context": seen.context, "thumbnail": seen.thumbnail, "noisy": noisy}
            tapped, video = self._network.run("video", "video", level=[left / EVALUATIONS], **inputs)
            taps.append(tapped)
            noisy = noisy + (video - noisy) / left
        return np.array(taps), video

    def _noise(self) -> Array:
        """What `torch.randn` draws from the same seed, so that flights are those that release 0.2.0 recorded."""
        words = self._twister.randint(2**32, size=VIDEO_SHAPE, dtype=np.uint32)
        first, second = ((words & 0xFFFFFF) / 2**24).astype(np.float32).reshape(-1, 2, 8).swapaxes(0, 1)
        radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * np.pi * second
        return np.hstack([radius * np.cos(angle), radius * np.sin(angle)]).reshape(VIDEO_SHAPE)
