"""WareFly's protocol: the step from each frame of a dataset's held-out episodes, against the one recorded."""

import io
import math
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from flyproof.agents.trajectory import Trajectory
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats, Pose, level, turned
from flyproof.core.storage import Document, Stored
from flyproof.envs.backend import VehicleState, camera_pose
from flyproof.envs.observation import Observation, Odometer
from flyproof.runners.report.figures import COLORS, STYLE
from flyproof.scenarios.vehicle import Vehicle
from flyproof.training.datasets.warefly import Dataset, Recording
from flyproof.training.open_loop.asking import Asker, Estimate, Latency, bootstrapped, means

CHANNELS = {"forward": "m", "lateral": "m", "vertical": "m", "yaw": "rad"}
DRIFT_PANELS = (2, 4)


class Answers(NamedTuple):
    """One episode's steps, (N, 4), without its terminal frame."""

    name: str
    planned: Floats
    recorded: Floats


class ChannelScores(Stored):
    mae: Estimate
    r: Estimate  # Pearson's; 0 where either side does not vary
    constant_mae: Estimate  # of always answering the training episodes' mean


class StepScores(Document):
    agent: str
    weights: str
    rate: int
    episodes: int  # held out
    frames: int
    channels: dict[str, ChannelScores]
    ade: Estimate  # m, between the paths that the two sets of steps add up to
    fde: Estimate
    latency: Latency | None

    def lines(self) -> list[str]:
        held_out = f"{self.frames} frames of {self.episodes} held-out episodes at {self.rate} Hz"
        channels = [
            f"{name}: MAE {each.mae:.3f} {CHANNELS[name]}, constant {each.constant_mae:.3f}, r {each.r:.2f}"
            for name, each in self.channels.items()
        ]
        drift = f"Drift: ADE {self.ade:.2f} m, FDE {self.fde:.2f} m"
        return [f"{self.agent}, on {held_out}, with 95% intervals:", *channels, drift]


def answer_all(asker: Asker, dataset: Dataset, tilt: float) -> list[Answers]:
    """The agent sees each episode's frames in order, so that it may remember them."""
    card = asker.agent.card
    if card.sees_truth or card.depth:
        raise InputError(f"The agent needs {'depth' if card.depth else 'simulator truth'}, which a dataset lacks.")
    kept = [recording for recording in dataset.held_out if not recording.is_last.all()]
    if not kept or all(recording.is_last.all() for recording in dataset.training):
        raise InputError("The dataset has only terminal frames on one side of its split.")
    return [_answer(asker, recording, seed, 1 / dataset.rate, tilt) for seed, recording in enumerate(kept)]


def score_steps(asker: Asker, name: str, dataset: Dataset, answers: list[Answers]) -> StepScores:
    constant = np.concatenate([each.steps[~each.is_last] for each in dataset.training]).mean(0)
    errors = means([np.abs(each.planned - each.recorded) for each in answers])
    constants = means([np.abs(constant - each.recorded) for each in answers])
    correlations = bootstrapped([np.stack([each.planned, each.recorded], axis=1) for each in answers], _pearson)
    gaps = [np.linalg.norm(integrated(each.planned) - integrated(each.recorded), axis=1)[1:] for each in answers]
    ade, fde = means([np.array([[gap.mean(), gap[-1]]]) for gap in gaps])
    return StepScores(
        agent=name,
        weights=asker.agent.card.weights,
        rate=dataset.rate,
        episodes=len(answers),
        frames=sum(len(each.recorded) for each in answers),
        channels={
            channel: ChannelScores(mae=mae, r=r, constant_mae=baseline)
            for channel, mae, r, baseline in zip(CHANNELS, errors, correlations, constants, strict=True)
        },
        ade=ade,
        fde=fde,
        latency=asker.latency,
    )


def integrated(steps: Floats) -> Floats:
    """(N + 1, 3): the path that steps add up to, from the origin."""
    headings = np.r_[0.0, np.cumsum(steps[:-1, 3])]
    return np.cumsum([np.zeros(3), *map(turned, steps, headings)], axis=0)


def _pearson(rows: Floats) -> Floats:
    """From (N, 2, channels)."""
    one, other = (rows - rows.mean(0)).swapaxes(0, 1)
    spread = np.sqrt((one**2).sum(0) * (other**2).sum(0))
    return np.divide(
        (one * other).sum(0), spread, out=np.zeros_like(spread), where=(np.ptp(rows, axis=0) > 1e-9).all(0)
    )


def _answer(asker: Asker, recording: Recording, seed: int, period: float, tilt: float) -> Answers:
    size, positions, yaws = asker.agent.card.image_size, recording.poses[:, :3], np.unwrap(recording.poses[:, 3])
    odometer = Odometer(Pose(*recording.poses[0].tolist()), np.zeros(3))
    velocities = np.diff(positions, axis=0, prepend=positions[:1]) / period
    planned = []
    with asker.episode(recording.name, seed) as ask:
        for index in np.flatnonzero(~recording.is_last).tolist():
            state = VehicleState(positions[index], level(yaws[index]), velocities[index], np.zeros(3))
            odometer.update(state.position)
            camera = camera_pose(Vehicle(), state.position, state.quaternion, tilt)
            odometry = odometer.read(state, yaws[index], camera, tilt)
            image = size and recording.picture(index, size)
            planned.append(
                _step(ask(Observation(recording.instruction, index * period, odometry, image, None)), period)
            )
    return Answers(recording.name, np.array(planned), recording.steps[~recording.is_last])


def _step(path: Trajectory, period: float) -> Floats:
    """What a plan does in one period. One that is shorter goes on at its own pace, as a faster agent would."""
    start = path.states[0]
    change = (path.at(period) - start) * (period / path.end if 0 < path.end < period else 1.0)
    return np.array([*turned(change, -start[3]), math.remainder(change[3], math.tau)])


def plot_files(answers: list[Answers], scores: StepScores) -> dict[str, bytes]:
    files = {}
    with matplotlib.rc_context(STYLE):
        for name, figure in {"scatter.png": _scatter(answers, scores), "drift.png": _drift(answers)}.items():
            content = io.BytesIO()
            figure.savefig(content, format="png", dpi=110)
            files[name] = content.getvalue()
    return files


def _scatter(answers: list[Answers], scores: StepScores) -> Figure:
    planned = np.concatenate([each.planned for each in answers])
    recorded = np.concatenate([each.recorded for each in answers])
    figure = Figure(figsize=(11, 3), layout="constrained")
    for column, (axes, (name, unit)) in enumerate(zip(figure.subplots(1, 4), CHANNELS.items(), strict=True)):
        axes.scatter(recorded[:, column], planned[:, column], s=6, alpha=0.4, color=COLORS[0], linewidths=0)
        axes.axline((0, 0), slope=1, color=COLORS[-1], linewidth=0.6)
        title = f"{name}: r = {scores.channels[name].r.value:.2f}"
        axes.set(title=title, xlabel=f"recorded ({unit})", ylabel=f"planned ({unit})")
    return figure


def _drift(answers: list[Answers]) -> Figure:
    """The first held-out episodes, seen from above. They are in the split's random order, so none is picked."""
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    for place, each in enumerate(answers[: DRIFT_PANELS[0] * DRIFT_PANELS[1]], start=1):
        axes = figure.add_subplot(*DRIFT_PANELS, place)
        for label, steps, color in (("recorded", each.recorded, COLORS[-1]), ("planned", each.planned, COLORS[1])):
            axes.plot(*integrated(steps).T[:2], ".-", color=color, label=label, linewidth=1)
        axes.set(title=each.name[:8], xlabel="forward (m)", ylabel="left (m)", aspect="equal", adjustable="datalim")
    figure.axes[0].legend()
    return figure
