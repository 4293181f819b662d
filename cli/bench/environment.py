"""Whole episodes of the Gymnasium environment, beside PyFlyt's."""

import subprocess
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from flyproof.cli.bench.scenes import cpu_seconds
from flyproof.core.errors import InputError
from flyproof.envs.environment import FlightEnv
from flyproof.scenarios.reference import CONTROL_DT, Progress
from flyproof.scenarios.scenario import load_scenario, make_episode

IMAGE_SIZE = 128
LONGEST = 300  # steps of an episode
SECONDS = 10.0  # of flight


@dataclass(frozen=True)
class StepSpeed:
    scenario: str
    episodes: int
    simulated_seconds: float
    step_ms: float
    real_time_factor: float
    reset_ms: float  # the mean; it generates the episode and draws the first picture


def step_speed(scenario: str, episodes: int) -> StepSpeed:
    """Fly the reference's actions, which were worked out beforehand so that no policy is timed."""
    scripts = _reference_actions(scenario, episodes)
    resetting = flying = simulated = 0.0
    with closing(FlightEnv(scenario, image_size=IMAGE_SIZE)) as env:
        env.reset(seed=0)
        _fly(env, scripts[0])  # compiles, or loads the caches
        for seed, actions in enumerate(scripts):
            resetting += cpu_seconds(partial(env.reset, seed=seed))
            flying += cpu_seconds(partial(_fly, env, actions))
            simulated += env.simulation.time
    steps = sum(map(len, scripts))
    return StepSpeed(
        scenario, episodes, simulated, 1000 * flying / steps, simulated / flying, 1000 * resetting / episodes
    )


def _reference_actions(scenario: str, episodes: int) -> list[list[NDArray[np.float32]]]:
    scripts = []
    with closing(FlightEnv(scenario, observation="state")) as env:
        for seed in range(episodes):
            seen, actions = env.reset(seed=seed)[0], list[NDArray[np.float32]]()
            while env.simulation.ending is None and len(actions) < LONGEST:
                actions.append(seen["true_reference_action"])
                seen = env.step(actions[-1])[0]
            scripts.append(actions)
    return scripts


def _fly(env: FlightEnv, actions: list[NDArray[np.float32]]) -> None:
    for action in actions:
        env.step(action)
    if env.simulation.ending is None:
        env.verdict()


@dataclass(frozen=True)
class PyFlytSpeed:
    real_time_factor: float
    ratio: float  # Flyproof's factor over it


def beside_pyflyt(python: str, ours: StepSpeed) -> PyFlytSpeed:
    """Have the interpreter `python` fly the reference's velocities in the first episode that `ours` timed."""
    episode = make_episode(load_scenario(ours.scenario), 0, "train")
    path = episode.reference.rollout(episode.start, 0.0, Progress(), SECONDS)
    assert path.yaw is not None
    setpoints = np.diff(np.column_stack([path.position[:, :2], path.yaw, path.position[:, 2]]), axis=0) / CONTROL_DT
    with TemporaryDirectory() as folder:
        flight, result = Path(folder, "flight.npz"), Path(folder, "result.npy")
        np.savez(
            flight,
            parts=episode.scene.parts,
            start=np.array(episode.start),
            setpoints=setpoints,
            image_size=IMAGE_SIZE,
            rate=round(1 / CONTROL_DT),
        )
        command = [python, "-I", str(Path(__file__).with_name("pyflyt_flight.py")), str(flight), str(result)]
        try:
            finished = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        except OSError as error:
            raise InputError(f"Cannot run {python}: {error.strerror}.") from error
        if finished.returncode or not result.exists():
            last = finished.stderr.strip().rpartition("\n")[2]
            raise InputError(f"{python} could not fly PyFlyt: {last or 'it gave no result'}")
        factor = float(np.load(result))
    return PyFlytSpeed(factor, ours.real_time_factor / factor)
