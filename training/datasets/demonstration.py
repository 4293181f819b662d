"""One expert flight in physics with its labels, and how it waits on disk for the rest of its dataset."""

import io
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from flyproof.agents.trajectory import state_of
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats, turned
from flyproof.core.storage import write_folder
from flyproof.envs.backend import Backend
from flyproof.envs.observation import Observation
from flyproof.envs.sensing import SensorRequest
from flyproof.envs.simulation import Setpoint, Simulation
from flyproof.runners.video.encoder import h264
from flyproof.scenarios.checks import Verdict
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.planning.variants import delayed
from flyproof.scenarios.reference import CONTROL_DT, Progress
from flyproof.scenarios.sensors import FORWARD, IMU

STATE_NAMES = ("x", "y", "z", "yaw", "tilt")
ACTION_NAMES = ("forward", "left", "up", "yaw_rate", "tilt", "stop")

PUSH_CHANCE = 0.03  # of starting, in each control period
PUSH_STEPS = (4, 9)  # control periods
PUSH_SIZE = np.array([0.5, 0.5, 0.25, 0.6])  # m/s and rad/s, at most, added to the expert's command
PUSHED_TRIES = 3
STOP_FRAMES = 20  # at least, where the stop is held: longer than the usual chunk of 16 actions
STOP_SHARE = 0.03  # of the flight, at least
READING, COLORS = "reading.", "colors."  # how the names of a sensor's staged arrays begin
VIDEO_QUALITY = 14  # x264's CRF: near lossless, since at flight time the policy gets uncompressed frames


@dataclass(frozen=True, eq=False)
class Demonstration:
    """N frames. Labels are the expert's answer to each state, never the push that may have followed it."""

    images: dict[str, NDArray[np.uint8]]  # (N, H, W, 3) for each of the vehicle's cameras
    readings: dict[str, Floats]  # (N, columns) for each of its other sensors, and its battery
    told: NDArray[np.int64]  # (N,): how often the instruction had changed
    states: Floats  # (N, 5): `STATE_NAMES`, from odometry
    actions: Floats  # (N, 6): `ACTION_NAMES`, velocities in the heading frame
    steps: Floats  # (N, 4): dx, dy, dz, dyaw that the reference flies until the next frame, in the heading frame
    pushed: bool
    verdict: Verdict


def demonstrate(episode: Episode, backend: Backend, size: int, rate: int, pushed: bool, tilts: bool) -> Demonstration:
    """A flight with pushes that still passes, if one is found in a few tries; otherwise a clean one.

    Without `tilts` the camera keeps its starting tilt, as it will for a policy that has no way to move it.
    """
    if episode.reference.missing:
        raise InputError(f"Scenario {episode.scenario!r} has no expert to collect from: {episode.reference.missing}")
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
    arrays = {name: getattr(flown, name)[frames] for name in ("told", "states", "actions", "steps")}
    for name in ("images", "readings"):
        arrays[name] = {sensor: values[frames] for sensor, values in getattr(flown, name).items()}
    return replace(flown, **arrays)


def _fly(
    episode: Episode, backend: Backend, size: int, rate: int, pushes: np.random.Generator | None, tilts: bool
) -> Demonstration:
    simulation, reference = Simulation(episode, backend), episode.reference
    request = SensorRequest((size, size), sensors=tuple(episode.vehicle.sensor_names))
    seen: list[Observation] = []
    told, states, actions, steps = [], [], [], []
    push_ends = 0

    def setpoints(progress: Progress) -> Iterator[Setpoint]:
        nonlocal push_ends
        push = np.zeros(4)
        for tick in itertools.count():
            pose, odometry, before = simulation.pose(), simulation.odometry(), progress
            command, progress = simulation.consult(progress)
            action = np.array([0.0, 0.0, 0.0, 0.0, odometry.tilt, command is None])
            if command is not None:
                action[:4] = [*Setpoint.following(command, pose).velocity, command.yaw_rate]
                if tilts:
                    action[4] = np.clip(command.tilt, *np.radians(episode.vehicle.camera.tilt_range_deg))
            if tick % round(1 / (rate * CONTROL_DT)) == 0:
                ahead = delayed(reference, simulation.truth().delays).rollout(pose, simulation.time, before, 1 / rate)
                assert ahead.yaw is not None
                seen.append(simulation.read(request))
                told.append(simulation.changes_made)
                states.append(state_of(odometry))
                actions.append(action)
                steps.append([*turned(ahead.position[-1] - pose[:3], -pose.yaw), ahead.yaw[-1] - pose.yaw])
                if command is None and not simulation.will_change:
                    simulation.end(Ending.DECLINED if reference.declines else Ending.STOPPED, reference.declines or "")
                    return
            if pushes is not None and tick >= push_ends and pushes.random() < PUSH_CHANCE:
                push, push_ends = pushes.uniform(-1, 1, 4) * PUSH_SIZE, tick + int(pushes.integers(*PUSH_STEPS))
            flown = action[:4] + push * (tick < push_ends and command is not None)
            yield Setpoint(flown[:3], flown[3], action[4])

    simulation.run(setpoints(Progress()))
    images = {name: np.array([one.cameras[name].image for one in seen]) for name in seen[0].cameras}
    labels = np.array(told), np.array(states), np.array(actions), np.array(steps)
    return Demonstration(images, _readings(seen), *labels, push_ends > 0, simulation.verdict())


def _readings(seen: list[Observation]) -> dict[str, Floats]:
    """As a policy server is sent them, with -1 for a range finder that sees nothing."""
    rows: dict[str, list[Any]] = {f"range_{name}": [[one.ranges[name]] for one in seen] for name in seen[0].ranges}
    if seen[0].imu:
        rows[IMU] = [[*one.imu.acceleration, *one.imu.angular_velocity] for one in seen if one.imu]
    if math.isfinite(seen[0].energy_left):
        rows["battery"] = [[one.energy_used, one.energy_left] for one in seen]
    return {name: np.nan_to_num(np.array(values), posinf=-1.0) for name, values in rows.items()}


def stage(folder: Path, episode: Episode, flown: Demonstration, rate: int, as_video: bool) -> None:
    """Write the folder whole or not at all."""
    about: dict[str, Any] = {
        "scenario": episode.scenario,
        "seed": episode.seed,
        "opposite": episode.opposite,
        "instruction": episode.instruction,
        "pushed": flown.pushed,
        "failure": flown.verdict.cause.reason if flown.verdict.cause else None,
    }
    if episode.changes:
        about["changes"] = [{"time": change.time, "instruction": change.instruction} for change in episode.changes]
    if episode.reference.declines:
        about["declines"] = episode.reference.declines
    named = {"states": flown.states, "actions": flown.actions, "steps": flown.steps, "told": flown.told}
    named |= {f"{READING}{name}": values for name, values in flown.readings.items()}
    for name, images in flown.images.items():
        pixels = images[:, ::4, ::4].reshape(-1, 3) / 255
        named[f"{COLORS}{name}"] = np.stack([pixels.min(0), pixels.max(0), pixels.mean(0), pixels.std(0)])
    arrays = io.BytesIO()
    np.savez(arrays, allow_pickle=False, **named)
    files = {"about.json": json.dumps(about).encode(), "arrays.npz": arrays.getvalue()}
    if as_video:
        for name, images in flown.images.items():
            files[f"{name}.mp4"] = h264(images, (images.shape[2], images.shape[1]), rate, VIDEO_QUALITY)
    else:
        for number, image in enumerate(flown.images[FORWARD]):
            picture = io.BytesIO()
            Image.fromarray(image).save(picture, "png")
            files[f"{number:06}.png"] = picture.getvalue()
    write_folder(folder, files)


@dataclass(frozen=True)
class Staged:
    """What `stage` wrote."""

    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        return json.loads((self.folder / "about.json").read_bytes())

    @property
    def sentences(self) -> list[str]:
        """The instruction, and each change of it."""
        return [self.about["instruction"], *(change["instruction"] for change in self.about.get("changes", ()))]

    def array(self, name: str) -> NDArray[Any]:
        """A field of the `Demonstration`: `states`, `actions`, `steps` or `told`."""
        with np.load(self.folder / "arrays.npz") as arrays:
            return arrays[name]

    def by_sensor(self, kind: str) -> dict[str, Floats]:
        """`READING`, or `COLORS`: the least, greatest, mean and deviation of each camera's pixels, (4, 3)."""
        with np.load(self.folder / "arrays.npz") as arrays:
            return {name.removeprefix(kind): arrays[name] for name in arrays if name.startswith(kind)}
