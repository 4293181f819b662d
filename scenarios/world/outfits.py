"""What workers wear, and look-alikes that share some of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from flyproof.scenarios.world.catalogue import CLOTHING

SLOTS = tuple(CLOTHING)
TELLING_SLOTS = ("headwear", "upper", "lower")  # the rest can be under a pixel


@dataclass(frozen=True)
class Garment:
    """What fills one slot of an outfit."""

    slot: str
    style: str
    color: str | None

    @property
    def phrases(self) -> tuple[str, ...]:
        """Ways to say it, with no article, the usual one first: "blue helmet", "blue hard hat"."""
        return tuple(phrase.format(color=self.color) for phrase in CLOTHING[self.slot][self.style].phrases)


Outfit = Mapping[str, Garment]
"""A garment for each of `SLOTS`."""

_WARDROBE = {
    slot: [Garment(slot, name, color) for name, style in styles.items() for color in style.colors or (None,)]
    for slot, styles in CLOTHING.items()
}


def draw_outfit(rng: np.random.Generator) -> Outfit:
    """Any outfit."""
    return {slot: _pick(rng, _WARDROBE[slot]) for slot in SLOTS}


def draw_distractors(rng: np.random.Generator, target: Outfit, count: int) -> list[Outfit]:
    """Outfits that each share two or three garments with `target`, at least one of them easy to see.

    Whatever is not shared differs in colour, not only in style. Each outfit differs in at least one of
    `TELLING_SLOTS`, so words about those pick out the target alone.
    """
    return [_distractor(rng, target, TELLING_SLOTS[rng.integers(len(TELLING_SLOTS))]) for _ in range(count)]


def _distractor(rng: np.random.Generator, target: Outfit, differing: str) -> Outfit:
    obvious = str(rng.choice([slot for slot in TELLING_SLOTS if slot != differing]))
    others = [slot for slot in SLOTS if slot not in (differing, obvious)]
    shared = {obvious, *rng.choice(others, size=rng.integers(1, 3), replace=False)}
    return {
        slot: worn if slot in shared else _pick(rng, [other for other in _WARDROBE[slot] if other.color != worn.color])
        for slot, worn in target.items()
    }


def _pick(rng: np.random.Generator, garments: Sequence[Garment]) -> Garment:
    return garments[int(rng.integers(len(garments)))]
