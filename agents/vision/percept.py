"""What is made of one picture, in the optical frame: x right, y down, z forward."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.agents.language.intent import Referent
from flyproof.agents.vision.crops import Depth
from flyproof.agents.vocabulary import COLORS, KINDS, PRINT, TRAITS
from flyproof.core.frames import Floats
from flyproof.scenarios.sensors import Intrinsics

CLASS_SIZES = (len(KINDS), *[len(COLORS)] * len(TRAITS), len(PRINT))
KIND, *TRAIT_COLUMNS, PRINTED = (slice(*span) for span in pairwise(accumulate(CLASS_SIZES, initial=0)))
"""The columns of `Things.classes` that hold the kind, each trait's colour, and the print."""


class Things(NamedTuple):
    """A row each."""

    tops: Floats  # (N, 3): the middle of its top
    facing: Floats  # (N, 3): out of its front, towards the camera's side; about zero if it has none
    sizes: Floats  # (N, 2): radius and height
    doubt: Floats  # (N,): the likely error of its place
    pixels: Floats  # (N,): how large it looks
    classes: Floats  # (N, columns): probabilities


class Percept(NamedTuple):
    things: Things
    depth: Depth  # square, over the whole picture: the nearest in each cell
    paint: Floats  # (M, 3): points of painted lanes
    paint_colors: NDArray[np.int64]  # (M,): indices into `COLORS`
    lens: Intrinsics  # of `depth`


def fits(classes: Floats, referent: Referent | None) -> Floats:
    """(N, 3): the probability that each thing has the kind, the colours and the print that the words say."""
    shares = np.ones((len(classes), 3)) * (referent is not None)
    if referent is None:
        return shares
    if referent.kind:
        shares[:, 0] = classes[:, KINDS.index(referent.kind)]
    for trait, columns in zip(TRAITS, TRAIT_COLUMNS, strict=True):
        if color := getattr(referent, trait):
            shares[:, 1] *= classes[:, columns.start + COLORS.index(color)]
    if referent.not_color:
        shares[:, 1] *= 1 - classes[:, TRAIT_COLUMNS[0].start + COLORS.index(referent.not_color)]
    if referent.print:
        shares[:, 2] = classes[:, PRINTED.start + PRINT.index(referent.print)]
    return shares
