"""What only `test` holds. It mixes these with what `train` and `val` hold, so that each factor's effect shows."""

from collections.abc import Collection, Sequence

import numpy as np

from flyproof.scenarios.scene import Scene
from flyproof.scenarios.world.varied.chance import choose

HELD_OUT_PLANS = ("block_stacks", "corner")
HELD_OUT_LOOKS = ("barn", "cold_store", "vault")
HELD_OUT_SHAPES = {
    "drum": "keg",
    "cone": "slim",
    "crate": "slatted",
    "forklift": "reach",
    "table": "round",
    "bin": "round",
    "trolley": "roll_cage",
    "ladder": "platform",
    "chair": "office",
    "bollard": "square",
}
HELD_OUT_COLORS = {  # each colour occurs with other kinds in training
    "drum": ("purple", "yellow"),
    "cone": ("blue",),
    "crate": ("orange", "white"),
    "pallet": ("green",),
    "forklift": ("blue",),
    "table": ("red",),
    "pad": ("orange",),
    "bin": ("red",),
    "bollard": ("green",),
    "trolley": ("yellow",),
    "ladder": ("purple",),
    "chair": ("green",),
    "toolbox": ("yellow",),
}
FACTORS = ("plan", "look", "shape", "pairing")


def draw_for(rng: np.random.Generator, split: str, options: Sequence[str], held: Collection[str]) -> str:
    """One of the options: in `test` a held-out one half of the time, and otherwise never."""
    novel = rng.random() < 0.5 and split == "test"
    return choose(rng, [option for option in options if (option in held) == novel] or options)


def held_out(scene: Scene, objects: Collection[int] | None = None) -> tuple[str, ...]:
    """Which of `FACTORS` a scene holds out from training; shapes and pairings only among `objects`, if given.

    The background never has a held-out shape or pairing. The standard hall and imported sites hold nothing out.
    """
    building = scene.objects[0].traits
    if "plan" not in building:
        return ()
    things = scene.objects if objects is None else [scene.objects[index] for index in objects]
    found = (
        building["plan"] in HELD_OUT_PLANS,
        building["look"] in HELD_OUT_LOOKS,
        any(thing.traits.get("shape", "") == HELD_OUT_SHAPES.get(thing.kind) for thing in things),
        any(thing.traits.get("color") in HELD_OUT_COLORS.get(thing.kind, ()) for thing in things),
    )
    return tuple(factor for factor, present in zip(FACTORS, found, strict=True) if present)
