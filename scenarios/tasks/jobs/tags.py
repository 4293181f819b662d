"""Numbered cards on objects that are otherwise alike, so that only reading tells them apart."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flyproof.scenarios.geometry import bounds
from flyproof.scenarios.tasks.placement import UnfitError
from flyproof.scenarios.world import Prop, print_sign, upright_decal
from flyproof.scenarios.world.parts import WHITE, about, box, pack

NUMBERS = "123456789"
CARD, THICKNESS = 0.34, 0.01  # m; a 224 px picture shows the number from 3 m
BELOW_TOP = 0.1  # m


def numbered(rng: np.random.Generator, quartet: Sequence[Prop]) -> list[Prop]:
    """Four of one of its two kinds, each with its own number."""
    pair = quartet[2:] if quartet[0].kind == "cone" else quartet[:2]  # a cone has no side for a card
    return list(map(with_tag, [*pair, *pair], rng.permutation(list(NUMBERS)).tolist()))


def with_tag(prop: Prop, number: str) -> Prop:
    """The same number on each of its four sides."""
    low, high = bounds(prop.parts)
    z = max(prop.height - BELOW_TOP, CARD) - CARD / 2
    level = (low[:, 2] < z + CARD / 2) & (high[:, 2] > z - CARD / 2)
    faces = np.append(high[level, :2].max(axis=0, initial=0.0), -low[level, :2].min(axis=0, initial=0.0))
    if faces.min() < CARD / 2 + THICKNESS or prop.height < CARD:
        raise UnfitError(f"a {prop.kind} was too small for a numbered card")
    rows, decals = [], []
    for side, out in enumerate(faces.tolist()):
        yaw = side * math.pi / 2
        x, y = math.cos(yaw), math.sin(yaw)
        middle, front = out + THICKNESS / 2, out + THICKNESS + 0.003
        rows.append(box((middle * x, middle * y, z), (THICKNESS, CARD, CARD), WHITE, turn=about(2, yaw)))
        decals.append(upright_decal((front * x, front * y, z), yaw, (CARD, CARD), print_sign(number), number))
    return replace(
        prop,
        parts=np.concatenate([prop.parts, pack(rows)]),
        radius=max(prop.radius, math.hypot(faces.max() + THICKNESS, CARD / 2)),
        traits={**prop.traits, "tag": number},
        decals=(*prop.decals, *decals),
    )
