"""Whether the worst of many slices fails more than chance would have it: a permutation test of the maximum.

A slice's score is the log-likelihood ratio of its two-by-two table, failed or passed against inside or outside. The
counts expected by chance come from each stratum's own failure rate, and a scene weighs 1 however many episodes it has.

If failure has nothing to do with any slice, then the scenes of a stratum could as well have had each other's outcomes,
and so could the episodes of a scene. So the outcomes are shuffled in just that way, and the highest score of any slice
is noted each time. A slice's p is the share of shuffles whose highest score reaches its own. This is Westfall and
Young's correction: it holds for any number of slices, however they overlap and however small they are.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.special import xlogy

from flyproof.core.frames import Floats
from flyproof.runners.explain.slices import Flags

SHUFFLES = 999
_BATCH = 111  # shuffles at a time, which bounds the memory
_TIE = 1e-3  # scores are summed in single precision, and one that ties must count as reached


class PermutationTest:
    """Of one set of outcomes."""

    def __init__(self, failed: Floats, scenes: Sequence[Hashable], strata: Sequence[Hashable]) -> None:
        """Each argument has an entry for each episode. `failed` is from 0 to 1."""
        by_scene = defaultdict(list)
        for index, scene in enumerate(scenes):
            by_scene[scene].append(index)
        blocks = defaultdict(list)  # only scenes of one size can trade outcomes
        for indices in by_scene.values():
            blocks[strata[indices[0]], len(indices)].append(indices)
        self._failed = failed.astype(np.float32)
        # Each is (scenes, episodes of a scene). One whose outcomes are all the same shows nothing.
        self._blocks = [block for block in map(np.array, blocks.values()) if np.ptp(failed[block]) > 0]

    @property
    def possible(self) -> bool:
        """Whether any stratum has both outcomes."""
        return bool(self._blocks)

    def scores(self, members: Flags) -> Floats:
        """Of slices (S, episodes). It is 0 for one that fails no more than expected."""
        table = _Table(members, self._failed, self._blocks)
        return table.scores(np.concatenate([self._failed[block].ravel() for block in self._blocks])[:, None])[:, 0]

    def p_value(self, members: Flags, score: float) -> float:
        """The chance that any of these slices would score so high. The same input always gives the same p."""
        table, rng, reached = _Table(members, self._failed, self._blocks), np.random.default_rng(0), 0
        for _ in range(SHUFFLES // _BATCH):
            shuffled = np.concatenate([self._shuffled(block, rng) for block in self._blocks], axis=1)
            reached += int((table.scores(shuffled.T).max(axis=0) >= score - _TIE).sum())
        return (1 + reached) / (1 + SHUFFLES)

    def _shuffled(self, block: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        order = rng.permuted(np.tile(np.arange(len(block)), (_BATCH, 1)), axis=1)
        return rng.permuted(self._failed[block][order], axis=2).reshape(_BATCH, -1)


class _Table:
    """The margins of each slice's table, over the strata that it divides. No shuffle changes them."""

    def __init__(self, members: Flags, failed: np.ndarray, blocks: Sequence[np.ndarray]) -> None:
        weights, margins = [], np.zeros((4, len(members), 1))
        for block in blocks:
            inside, rate = members[:, block.ravel()], float(failed[block].mean())
            divides = np.asarray(inside.any(axis=1) & ~inside.all(axis=1))
            weights.append((inside & divides[:, None]) / np.float32(block.shape[1]))
            size, total = weights[-1].sum(axis=1), divides * len(block)
            margins[:, :, 0] += size, size * rate, total, total * rate
        self._weights = np.concatenate(weights, axis=1, dtype=np.float32)
        self._size, self._expected, self._total, self._failures = margins

    def scores(self, failed: np.ndarray) -> Floats:
        """(S, K), for K sets of outcomes (episodes in the blocks' order, K)."""
        observed = (self._weights @ failed).astype(float)
        score = np.zeros_like(observed)
        for count, expected in zip(self._cells(observed), self._cells(self._expected), strict=True):
            score += xlogy(count, count / np.maximum(expected, 1e-9))
        return np.where(observed > self._expected + 1e-4, score, 0.0)

    def _cells(self, inside: Floats) -> list[Floats]:
        outside = self._failures - inside
        cells = inside, self._size - inside, outside, self._total - self._size - outside
        return [np.maximum(cell, 0) for cell in cells]
