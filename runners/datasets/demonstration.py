"""One expert flight in physics, with what the camera saw and what the expert would do at each frame."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.trajectory import state_of, turned
from flyproof.envs.backend import Backend
from flyproof.envs.sortie import Sortie
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.reference import PERIOD, Progress
from flyproof.scenarios.scene import Floats

STATE_NAMES = ("x", "y", "z", "yaw", "tilt")
ACTION_NAMES = ("forward", "left", "up", "yaw_rate", "tilt", "stop")

PUSH_CHANCE = 0.03  # of starting, in each control period
PUSH_STEPS = (4, 9)  # control periods
PUSH_SIZE = np.array([0.5, 0.5, 0.25, 0.6])  # m/s and rad/s, at most, added to the expert's command
PUSHED_TRIES = 3
STOP_FRAMES = 20  # at least, where the stop is held: longer than the usual chunk of 16 actions
STOP_SHARE = 0.03  # of the flight, at least


@dataclass(frozen=True, eq=False)
class Demonstration:
    """N frames. Labels are the expert's answer to each state, never the push that may have followed it."""

    images: NDArray[np.uint8]  # (N, H, W, 3)
    states: Floats  # (N, 5): `STATE_NAMES`, from odometry
    actions: Floats  # (N, 6): `ACTION_NAMES`, velocities in the heading frame
    steps: Floats  # (N, 4): dx, dy, dz, dyaw that the reference flies until the next frame, in the heading frame
    pushed: bool
    verdict: Verdict


def demonstrate(episode: Episode, backend: Backend, size: int, rate: int, pushed: bool, tilts: bool) -> Demonstration:
    """A flight with pushes that still passes, if one is found in a few tries; otherwise a clean one.

    Without `tilts` the camera keeps its starting tilt, as it will for a policy that has no way to move it.
    """
    for attempt in range(PUSHED_TRIES if pushed else 0):
        flight = _fly(episode, backend, size, rate, np.random.default_rng([episode.seed, attempt]), tilts)
        if flight.verdict.passed:
            return flight
    return _fly(episode, backend, size, rate, None, tilts)


def hold_stop(flown: Demonstration) -> Demonstration:
    """With its last frame repeated, if the expert stops there.

    One frame is too few. Trainers that take only whole chunks of actions would never see a chunk begin with the stop,
    and those that compute their own 99th percentile would find it to be 0.
    """
    count = len(flown.actions)
    if not flown.actions[-1, ACTION_NAMES.index("stop")]:
        return flown
    frames = np.arange(count - 1 + max(STOP_FRAMES, round(STOP_SHARE * count))).clip(max=count - 1)
    arrays = {name: getattr(flown, name)[frames] for name in ("images", "states", "actions", "steps")}
    return replace(flown, **arrays)


def _fly(
    episode: Episode, backend: Backend, size: int, rate: int, pushes: np.random.Generator | None, tilts: bool
) -> Demonstration:
    sortie, reference, progress = Sortie(episode, backend), episode.reference, Progress()
    images, states, actions, steps = [], [], [], []
    tick, push, push_ends = 0, np.zeros(4), 0
    while sortie.ending is None:
        pose, odometry, before = sortie.pose(), sortie.odometry(), progress
        command, progress = reference.step(pose, sortie.time, progress)
        action = np.array([0.0, 0.0, 0.0, 0.0, odometry.tilt, command is None])
        if command is not None:
            action[:4] = [*turned(np.array(command[:3]), -pose.yaw), command.yaw_rate]
            if tilts:
                action[4] = np.clip(command.tilt, *np.radians(episode.vehicle.camera.tilt_range_deg))
        if tick % round(1 / (rate * PERIOD)) == 0:
            ahead = reference.rollout(pose, sortie.time, before, 1 / rate)
            assert ahead.yaw is not None
            images.append(sortie.observe((size, size)).image)
            states.append(state_of(odometry))
            actions.append(action)
            steps.append([*turned(ahead.position[-1] - pose[:3], -pose.yaw), ahead.yaw[-1] - pose.yaw])
            if command is None:
                sortie.end(Ending.STOPPED)
                break
        if pushes is not None and tick >= push_ends and pushes.random() < PUSH_CHANCE:
            push, push_ends = pushes.uniform(-1, 1, 4) * PUSH_SIZE, tick + int(pushes.integers(*PUSH_STEPS))
        flown = action[:4] + push * (tick < push_ends and command is not None)
        sortie.tilt_camera(action[4])
        sortie.step(flown[:3], flown[3])
        tick += 1
    verdict = judge(sortie.flight(), episode.task)
    return Demonstration(np.array(images), np.array(states), np.array(actions), np.array(steps), push_ends > 0, verdict)
