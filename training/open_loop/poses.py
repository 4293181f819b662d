"""DiffWAM's protocol: the plan from each episode's first frame, against the reference's first five seconds."""

from collections import defaultdict
from contextlib import closing

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.agents.agent import policy_seed
from flyproof.agents.diffwam.sizes import HORIZON, POSE_TIMES
from flyproof.agents.trajectory import TILT, YAW, Trajectory
from flyproof.core.frames import Floats
from flyproof.core.storage import Document
from flyproof.envs.backend import Backend
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.runners.batch.planning import RunPlan, episode_of
from flyproof.runners.records.rates import scene_of
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import CONTROL_DT, Progress, moved
from flyproof.training.open_loop.asking import Asker, Estimate, Latency, means
from flyproof.training.teaching.teacher import motion_of, slewed


class PoseScores(Document):
    """Means over the episodes, each taken over 38 poses with no alignment. Metres, unless the name says otherwise."""

    agent: str
    weights: str
    episodes: int
    fingerprint: str  # of the episodes
    rmse: Estimate
    ade: Estimate
    fde: Estimate
    rotation_deg: Estimate
    pooled_rmse: float  # over all poses at once, which the worst episodes dominate
    rmse_by_scenario: dict[str, float]
    latency: Latency | None
    short_plans: int = 0  # those that end before the last pose, and are held at their end for the figures above
    rmse_while_planned: Estimate | None = None  # over only the poses that each plan reaches; None if none is short

    def lines(self) -> list[str]:
        short = f"RMSE as far as each plan goes, since {self.short_plans} end before {HORIZON:g} s:"
        return [
            f"{self.agent}, from the first frames of {self.episodes} episodes, with 95% intervals:",
            f"RMSE {self.rmse:.3f} m; pooled, {self.pooled_rmse:.3f} m",
            f"ADE {self.ade:.3f} m",
            f"FDE {self.fde:.3f} m",
            f"Rotation error {self.rotation_deg:.1f}°",
            *([f"{short} {self.rmse_while_planned:.3f} m"] if self.rmse_while_planned else []),
        ]


def score_poses(asker: Asker, name: str, plan: RunPlan) -> PoseScores:
    by_scene, by_scenario = defaultdict(list), defaultdict(list)
    short_plans = 0
    with closing(make_backend("bullet")) as backend:
        for key in plan.keys:
            episode = episode_of(key, plan.scenarios[key.source], plan.vehicle, None)
            path, right = _planned(asker, episode, backend, key.id), reference_motion(episode)
            planned, reached = path.at(POSE_TIMES), _poses_reached(path)
            errors = pose_errors(planned, right)
            short_plans += reached < len(POSE_TIMES)
            by_scene[scene_of(key)].append([*errors, pose_errors(planned[:reached], right[:reached])[0]])
            by_scenario[key.scenario].append(errors[0])
    rmse, ade, fde, rotation, while_planned = means([np.array(rows) for rows in by_scene.values()])
    return PoseScores(
        agent=name,
        weights=asker.agent.card.weights,
        episodes=len(plan.keys),
        fingerprint=plan.fingerprint,
        rmse=rmse,
        ade=ade,
        fde=fde,
        rotation_deg=rotation,
        pooled_rmse=float(np.sqrt(np.mean(np.concatenate(list(by_scenario.values())) ** 2))),
        rmse_by_scenario={scenario: float(np.mean(values)) for scenario, values in by_scenario.items()},
        latency=asker.latency,
        short_plans=short_plans,
        rmse_while_planned=while_planned if short_plans else None,
    )


def reference_motion(episode: Episode) -> Floats:
    """(38, 5): x, y, z and yaw in the start frame, and the camera's tilt."""
    pose, tilt, progress, states = episode.start, episode.start_tilt, Progress(), []
    for time in np.arange(round(HORIZON / CONTROL_DT) + 1) * CONTROL_DT:
        states.append((*pose, tilt))
        command, progress = episode.reference.step(pose, time, progress)
        if command is None:
            break
        pose, tilt = moved(pose, command, CONTROL_DT), slewed(episode.vehicle, tilt, command.tilt, CONTROL_DT)
    motion = motion_of(Trajectory(CONTROL_DT * np.arange(len(states), dtype=float), np.array(states)))
    motion[:, TILT] += episode.start_tilt
    return motion


def pose_errors(planned: Floats, right: Floats) -> Floats:
    """RMSE, ADE, FDE and the mean geodesic angle in degrees, between two (N, 5) paths."""
    distances = np.linalg.norm(planned[:, :3] - right[:, :3], axis=1)
    one, other = (Rotation.from_euler("ZY", path[:, [YAW, TILT]] * [1, -1]) for path in (planned, right))
    angles = (one.inv() * other).magnitude()
    return np.array([np.sqrt(np.mean(distances**2)), distances.mean(), distances[-1], np.degrees(angles).mean()])


def _poses_reached(path: Trajectory) -> int:
    """How many of `POSE_TIMES` a plan speaks for, and at least one. A stop has no duration, and speaks for all."""
    if path.end == 0:
        return len(POSE_TIMES)
    return max(1, int(np.searchsorted(POSE_TIMES, path.end + 1e-6)))


def _planned(asker: Asker, episode: Episode, backend: Backend, name: str) -> Trajectory:
    simulation, card = Simulation(episode, backend), asker.agent.card
    with asker.episode(name, policy_seed(episode)) as ask:
        if card.sees_truth:
            asker.agent.reveal(episode, simulation.pose)
        return ask(simulation.read(card.request))
