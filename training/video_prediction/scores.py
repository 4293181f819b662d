"""AirScape's figures for translation, rotation and compound motion, with our reconstructor as the judge."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import torch
from scipy.linalg import sqrtm

from flyproof.agents.diffwam.network import DiffWamNetwork
from flyproof.agents.networks.encoder import scaled
from flyproof.core.frames import Floats
from flyproof.core.storage import Document, Stored
from flyproof.runners.records.rates import Rate, scene_of
from flyproof.scenarios.episode import Episode
from flyproof.training.video_prediction.predictions import dream, opening_of

MOVED, TURNED = 0.5, math.radians(20)  # by the last frame, from which a motion is a translation or a rotation
COURSE = math.radians(30)  # within which a recovered translation has the intended direction
COMPONENTS = 16  # of the features; a covariance of all 128 would need thousands of videos


class MotionScores(Stored):
    alignment: Rate  # of the predicted videos
    alignment_of_real: Rate  # of the simulator's: the most that this judge grants
    frechet: float | None  # between the two sets; None for too few


class VideoScores(Document):
    """Automatic: the features and the recovered motion are those of the weight file's own reconstructor."""

    weights: str
    fingerprint: str  # of the episodes
    by_motion: dict[str, MotionScores]

    def lines(self) -> list[str]:
        return [
            f"{name}: aligned {each.alignment}; real videos {each.alignment_of_real}; Fréchet distance "
            + ("needs more episodes" if each.frechet is None else f"{each.frechet:.2f}")
            for name, each in self.by_motion.items()
        ]


@torch.inference_mode()
def score_videos(network: DiffWamNetwork, episodes: Iterable[Episode]) -> dict[str, MotionScores]:
    verdicts, features, scenes = defaultdict(list), defaultdict(list), defaultdict(list)
    for episode in episodes:
        opening = opening_of(episode)
        seen, video = dream(network, episode, opening.image)
        both = torch.cat([video, scaled(torch.tensor(opening.video[None]))])
        found = network.reconstructor(seen.thumbnail.expand(2, -1, -1, -1), both)
        kind, ends = kind_of(opening.motion[-1]), found.in_metres(network.depth(seen))[:, -1].double().numpy()
        verdicts[kind].append([is_aligned(end, opening.motion[-1]) for end in ends])
        scenes[kind].append(scene_of(episode))
        features[kind].append(found.features.double().numpy())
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


def frechet_distance(predicted: Floats, real: Floats) -> float | None:
    """|m1 - m2|^2 + tr(C1 + C2 - 2 (C1 C2)^1/2), on the real features' first components, in their total variance."""
    if len(real) < 2 * COMPONENTS:
        return None
    axes = np.linalg.svd(real - real.mean(0), full_matrices=False)[2][:COMPONENTS].T
    predicted, real = predicted @ axes, real @ axes
    one, other = np.cov(predicted.T), np.cov(real.T)
    spread = np.trace(one + other - 2 * sqrtm(one @ other).real)
    return float((np.sum((predicted.mean(0) - real.mean(0)) ** 2) + spread) / np.trace(other))
