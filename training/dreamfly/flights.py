"""Flights in physics, a move at a time, with the teacher's moves at every frame."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from flyproof.agents.dreamfly.agent import decide
from flyproof.agents.dreamfly.frames import EGO_MOTION_WIDTH, MOST_STAGES, THINGS, glance_of
from flyproof.agents.dreamfly.moves import CHUNK, MOVE_TIME, STEPS, STOP
from flyproof.agents.mission.prompts import PROMPT_WIDTH
from flyproof.agents.mission.tokens import TOKEN_WIDTH
from flyproof.agents.plans import Steps
from flyproof.agents.trajectory import anchor, track
from flyproof.agents.vision.crops import IMAGE_SIZE
from flyproof.agents.vision.seeing import Vision
from flyproof.agents.weights import Network, load_network
from flyproof.core.frames import Floats, turned
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Setpoint, Simulation
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.legs.orbit import OrbitLeg
from flyproof.scenarios.reference import CONTROL_DT, Progress
from flyproof.scenarios.scenario import DEFAULT_VEHICLE, Scenario, load_scenario, make_episode
from flyproof.training.dreamfly.teacher import next_moves
from flyproof.training.language.labels import first_intents
from flyproof.training.shards import write_shard
from flyproof.training.teaching.lessons import FIRST_SEED
from flyproof.training.vision.pictures import LENSES

SLIPS = 0.25  # the most often that the teacher flies a random move, drawn anew for each flight
LEADS = 0.2  # the most often that the teacher flies in the learner's place, likewise
FRAME = np.dtype(
    [
        ("prompts", np.float16, (MOST_STAGES, PROMPT_WIDTH)),
        ("things", np.float16, (MOST_STAGES, THINGS, TOKEN_WIDTH)),
        ("ego_motion", np.float32, EGO_MOTION_WIDTH),
        ("first", np.bool_),  # of a flight
        ("chunk", np.int8, CHUNK),
        ("tilt", np.float32),
        ("stage", np.int8),  # the place of the active one
        ("swept", np.float32),  # half turns of an orbit that are done
        ("targets", np.float32, (MOST_STAGES, 2)),  # forward and left of the vehicle; NaN for none
    ]
)


def write_flights(scenarios: Sequence[str], learner: Path | None, first: int, path: Path, number: int) -> None:
    """One `train` flight for each entry of `scenarios`. Shards that differ in `first + number` share no scene."""
    loaded, rows = {name: load_scenario(name) for name in set(scenarios)}, list[tuple[Any, ...]]()
    eyes, network = Vision(), load_network(learner, "dreamfly") if learner else None
    with closing(make_backend("bullet")) as backend:
        for seed, name in enumerate(scenarios, FIRST_SEED + (first + number) * len(scenarios)):
            rng = np.random.default_rng(seed)
            episode = _varied(loaded[name], seed, rng)
            rows += _fly(episode, Simulation(episode, backend), eyes, network, rng)
    write_shard(path, rows, FRAME)


def _varied(scenario: Scenario, seed: int, rng: np.random.Generator) -> Episode:
    """Some have another lens, and some a slower vehicle."""
    vehicle = DEFAULT_VEHICLE
    if rng.random() < 0.25:
        vehicle = vehicle.model_copy(
            update={"camera": vehicle.camera.model_copy(update={"fov_deg": rng.uniform(*LENSES)})}
        )
    slower = Disturbance(response_lag=rng.uniform(0, 0.4) * (rng.random() < 0.15))
    return make_episode(scenario, seed, "train", opposite=bool(rng.integers(2)), vehicle=vehicle, disturbance=slower)


def _fly(
    episode: Episode, simulation: Simulation, vision: Vision, learner: Network | None, rng: np.random.Generator
) -> Iterator[tuple[Any, ...]]:
    intents, progress = first_intents(episode)[:MOST_STAGES], Progress()
    # An orbit in these moves takes much of its time. With many slips it would never show where to stop.
    slips = rng.uniform(0, SLIPS) * (0.3 if any(intent.verb == "circle" for intent in intents) else 1.0)
    before, memory, ends_in, leads = simulation.odometry(), None, int(rng.integers(1, 4)), rng.uniform(0, LEADS)
    while simulation.ending is None and ends_in:
        observation = simulation.observe((IMAGE_SIZE, IMAGE_SIZE))
        assert observation.image is not None and observation.intrinsics is not None
        odometry = observation.odometry
        percept = vision.look(observation.image, None, observation.intrinsics, odometry.tilt)
        glance, before = glance_of(intents, observation, percept, before), odometry
        state = np.array([*simulation.pose(), odometry.tilt])
        chunk, tilt = next_moves(episode.reference, state, simulation.time, progress, episode.vehicle)
        yield *glance, simulation.time == 0, chunk, tilt, *_kept_in_mind(episode, state, progress)
        ends_in -= chunk[0] == STOP  # a learner that misses its stop must still know to stop
        step = STEPS[rng.integers(STOP) if chunk[0] == STOP or (not learner and rng.random() < slips) else chunk[0]]
        tilt += rng.normal(0, 0.05)
        if learner:
            memory = (decision := decide(learner, glance, memory)).memory
            step, tilt = (step, tilt) if decision.stops or rng.random() < leads else (decision.step, decision.tilt)
        progress = _fly_step(simulation, Steps(step[None], MOVE_TIME, tilt=tilt), progress)


def _kept_in_mind(episode: Episode, state: Floats, progress: Progress) -> tuple[int, float, Floats]:
    phases, legs = episode.phases[:MOST_STAGES], episode.reference.legs
    done = int(np.searchsorted(np.cumsum([phase.legs for phase in phases])[:-1], progress.leg, side="right"))
    circling = progress.leg < len(legs) and isinstance(legs[progress.leg], OrbitLeg) and progress.memory
    targets = np.full((MOST_STAGES, 2), np.nan)
    for place, phase in enumerate(phases, MOST_STAGES - len(phases)):
        if phase.target is not None:
            targets[place] = turned(episode.scene.objects[phase.target].position - state[:3], -state[3])[:2]
    return MOST_STAGES - len(phases) + done, progress.memory[1] / np.pi if circling else np.nan, targets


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
