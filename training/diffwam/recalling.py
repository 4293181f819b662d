"""Frames as the frozen encoder meets them in flight: with its own estimates to recall, not the truth."""

import numpy as np
import torch

from flyproof.agents.networks.encoder import Seen
from flyproof.agents.situation import ESTIMATE_WIDTH
from flyproof.training.grounding import ESTIMATE_ERROR, Batch, Draws, Feeder
from flyproof.training.trainer import best_device, reduced_precision

# A move of a stated size has to be right to a tenth, which takes more practice than its few scenes would give.
SHARES = {**dict.fromkeys(["forward", "translate", "vertical", "rotate"], 1.6), "shape": 2.0}
AT_ONCE = 128


class Recalling:
    def __init__(self, feeder: Feeder) -> None:
        self._feeder, corpus = feeder, feeder.corpus
        in_flight = ~corpus.column("glance")
        self._draw = Draws(feeder.shares(SHARES) * in_flight)
        self._estimates = np.zeros((len(corpus), ESTIMATE_WIDTH))
        glimpses = np.unique(corpus.glimpse[in_flight])
        # Glimpses come first, since the first frame of a later stage recalls one.
        for wanted in (glimpses, np.setdiff1d(corpus.first[in_flight], glimpses)):
            for start in range(0, len(wanted), AT_ONCE):
                indices = wanted[start : start + AT_ONCE]
                with reduced_precision(best_device()):
                    seen, _ = self._see(indices, np.zeros((2, len(indices), ESTIMATE_WIDTH)))
                self._estimates[indices] = seen.estimate.cpu().numpy()

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Seen, Batch]:
        # The encoder is less sure of halls that it was not trained on.
        return self._see(self._draw(rng, count), rng.normal(size=(2, count, ESTIMATE_WIDTH)) * ESTIMATE_ERROR / 4)

    @torch.no_grad()
    def _see(self, indices: np.ndarray, errors: np.ndarray) -> tuple[Seen, Batch]:
        situations = self._feeder.situations(indices, self._estimates, errors, [True] * len(indices))
        return self._feeder.see(indices, situations)
