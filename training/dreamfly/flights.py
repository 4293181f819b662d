"""Flights in physics, a move at a time, with the teacher's lesson at every frame."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from flyproof.agents.dreamfly.moves import MOST_STAGES, MOVE_TIME, STEPS, STOP, ego_motion
from flyproof.agents.dreamfly.network import DreamFlyNetwork
from flyproof.agents.plans import Steps
from flyproof.agents.trajectory import anchor, track
from flyproof.core.storage import write_file
from flyproof.envs.backend import Backend
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Setpoint, Simulation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT, Progress
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.corpus import UNSEEN_SEED
from flyproof.training.dreamfly.teacher import lesson
from flyproof.training.meanings import sayings
from flyproof.training.perturbed_rollouts import Moment
from flyproof.training.trainer import reduced_precision

SLIPS = 0.3  # the most often that the teacher flies a random move, drawn anew for each flight
LEADS = 0.25  # how often the teacher flies in the learner's place
Lessons = dict[str, NDArray[Any]]
"""For one flight: `texts` (stages, text), and a row a frame of `digests`, `felt`, `chunks` and `tilts`."""


def write_flights(path: Path, weights: Path, scenarios: Sequence[str], number: int, learner_flies: bool) -> None:
    """Shard `number`, with one `train` flight for each entry of `scenarios`."""
    torch.set_num_threads(1)
    network, loaded = DreamFlyNetwork.load(weights), {name: load_scenario(name) for name in set(scenarios)}
    arrays: dict[str, Any] = {}
    with closing(make_backend("bullet")) as backend:
        for index, name in enumerate(scenarios):
            seed = UNSEEN_SEED + number * len(scenarios) + index
            rng = np.random.default_rng(seed)
            episode = make_episode(loaded[name], seed, "train", opposite=bool(rng.integers(2)))
            flown = _fly(episode, backend, network, rng, learner_flies)
            arrays |= {f"{index}/{key}": values for key, values in flown.items()}
    content = io.BytesIO()
    np.savez(content, **arrays)
    write_file(path, content.getvalue())


def read_flights(path: Path) -> list[Lessons]:
    flights: dict[str, Lessons] = {}
    with np.load(path) as arrays:
        for name, values in arrays.items():
            index, key = name.split("/")
            flights.setdefault(index, {})[key] = values
    return list(flights.values())


def _fly(
    episode: Episode, backend: Backend, network: DreamFlyNetwork, rng: np.random.Generator, learner_flies: bool
) -> Lessons:
    perception, simulation, progress = network.perception, Simulation(episode, backend), Progress()
    texts = perception.texts([saying.meaning for saying in sayings(episode)][:MOST_STAGES])
    # An orbit in these moves takes nearly all its time. With many slips it would never show where to stop.
    slips = rng.uniform(0, SLIPS) * (0.15 if any(phase.task == "orbit" for phase in episode.phases) else 1.0)
    before, memory, ends_in = simulation.odometry(), None, int(rng.integers(1, 4))
    images, camera_tilts, digests, motions, lessons = [], [], [], [], []
    while simulation.ending is None and ends_in:
        observation = simulation.observe((perception.image_size, perception.image_size))
        assert observation.image is not None
        odometry = observation.odometry
        motions.append(ego_motion(before, odometry))
        moment, before = Moment(simulation.time, simulation.pose(), odometry.tilt, 0.0, progress), odometry
        lessons.append(lesson(episode.reference, moment, episode.vehicle))
        token, tilt = lessons[-1].chunk[0], lessons[-1].tilt + rng.normal(0, 0.05)
        ends_in -= token == STOP  # a learner that misses its stop must still know to stop
        step = STEPS[rng.integers(STOP) if token == STOP or rng.random() < slips else token]
        if learner_flies:
            digests.append(perception.digests(observation.image[None], [odometry.tilt], texts))
            decision, memory = network.decide(digests[-1], texts, motions[-1], memory)
            step, tilt = (step, tilt) if decision.stops or rng.random() < LEADS else (decision.step, decision.tilt)
        images.append(observation.image)
        camera_tilts.append(odometry.tilt)
        progress = _fly_step(simulation, Steps(step[None], MOVE_TIME, tilt=tilt), progress)
    if not learner_flies:
        with reduced_precision(texts.device):
            digests.append(perception.digests(np.array(images), camera_tilts, texts))
    return {
        "texts": texts.numpy(),
        "digests": torch.cat(digests).half().numpy(),
        "felt": np.array(motions, dtype=np.float32),
        "chunks": np.array([each.chunk for each in lessons]),
        "tilts": np.array([each.tilt for each in lessons], dtype=np.float32),
    }


def _fly_step(simulation: Simulation, plan: Steps, progress: Progress) -> Progress:
    """As the queue executor would, keeping the reference's progress."""
    path = anchor(plan, simulation.odometry())

    def setpoints() -> Iterator[Setpoint]:
        nonlocal progress
        for tick in range(round(MOVE_TIME / CONTROL_DT)):
            progress = simulation.consult(progress)[1]
            yield Setpoint(*track(path, tick * CONTROL_DT, simulation.odometry()))

    simulation.run(setpoints())
    return progress
