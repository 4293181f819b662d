"""AirScape's figures for translation, rotation and compound motion."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from flyproof.agents.agent import policy_seed
from flyproof.agents.diffwam.frames import SLOTS
from flyproof.agents.diffwam.sizes import HORIZON
from flyproof.core.frames import Floats
from flyproof.core.storage import Document, Stored
from flyproof.envs.observation import Observation
from flyproof.runners.records.rates import Rate, scene_of
from flyproof.scenarios.episode import Episode
from flyproof.training.video_prediction.composing import Prediction, compose
from flyproof.training.video_prediction.features import features_of, frechet_distance
from flyproof.training.video_prediction.footage import Footage, first_observation, intended_path
from flyproof.training.video_prediction.judge import recover_motion
from flyproof.training.video_prediction.rig import Rig

MOVED, TURNED = 0.5, math.radians(20)  # by the last frame, from which a motion is a translation or a rotation
COURSE = math.radians(30)  # within which a recovered translation has the intended direction
JUDGED_TIMES = np.linspace(0.0, HORIZON, 2 * SLOTS + 1)  # s
RECONSTRUCTOR = "the weight file's own reconstructor"  # in release 0.2.0, whose files do not say so


class MotionScores(Stored):
    alignment: Rate  # of the predicted videos
    alignment_of_real: Rate  # of the simulator's: the most that this judge grants
    frechet: float | None  # between the two sets; None for too few


class VideoScores(Document):
    """Automatic figures, which can be compared only with others of the same `judge` and `features`."""

    weights: str
    fingerprint: str  # of the episodes
    by_motion: dict[str, MotionScores]
    judge: str = RECONSTRUCTOR  # what recovered the motion
    features: str = RECONSTRUCTOR  # between which the Fréchet distance is taken

    def lines(self) -> list[str]:
        figures = [
            f"{name}: aligned {each.alignment}; real videos {each.alignment_of_real}; Fréchet distance "
            + ("needs more episodes" if each.frechet is None else f"{each.frechet:.2f}")
            for name, each in self.by_motion.items()
        ]
        return [*figures, f"Judge: {self.judge}. Features: {self.features}."]


def score_videos(
    predict: Callable[[Observation, int], Prediction], episodes: Iterable[Episode]
) -> dict[str, MotionScores]:
    """`predict` is given each episode's first observation and a seed."""
    verdicts, features, scenes = defaultdict(list), defaultdict(list), defaultdict(list)
    for episode in episodes:
        first, footage, path = first_observation(episode), Footage(episode), intended_path(episode)
        both = compose(first, predict(first, policy_seed(episode)), JUDGED_TIMES), footage.video(path, JUDGED_TIMES)
        ends = [recover_motion(video, JUDGED_TIMES, Rig.of(first), footage.depth)[-1] for video in both]
        intended = path.states[-1] - path.states[0]
        kind = kind_of(intended)
        verdicts[kind].append([is_aligned(end, intended) for end in ends])
        scenes[kind].append(scene_of(episode))
        features[kind].append([features_of(video) for video in both])
    return {
        kind: MotionScores(
            alignment=Rate.of((predicted for predicted, _ in verdicts[kind]), scenes[kind]),
            alignment_of_real=Rate.of((real for _, real in verdicts[kind]), scenes[kind]),
            frechet=frechet_distance(*np.stack(features[kind], axis=1)),
        )
        for kind in ("translation", "rotation", "compound")
        if kind in verdicts
    }


def kind_of(motion: Floats) -> str:
    """Of a change of x, y, z and yaw."""
    if np.linalg.norm(motion[:3]) < MOVED:
        return "rotation"
    return "translation" if abs(motion[3]) < TURNED else "compound"


def is_aligned(recovered: Floats, intended: Floats) -> bool:
    """It went the intended way by half to twice the distance, or stayed; and likewise it turned, or did not."""
    length, wanted = np.linalg.norm(recovered[:3]), np.linalg.norm(intended[:3])
    on_course = recovered[:3] @ intended[:3] >= math.cos(COURSE) * length * wanted
    went = length < 2 * MOVED if wanted < MOVED else on_course and wanted / 2 <= length <= 2 * wanted
    turned = abs(recovered[3] - intended[3]) < TURNED or (
        abs(intended[3]) >= TURNED and 0.5 <= recovered[3] / intended[3] <= 2
    )
    return bool(went and turned)
