"""A warehouse of any family and look, being filled for one episode."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np

from flyproof.core.errors import InputError, unknown_name
from flyproof.core.frames import Floats
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.world.builder import Builder, SceneBuilder, build_hall
from flyproof.scenarios.world.catalogue import PROPS
from flyproof.scenarios.world.figure import Build
from flyproof.scenarios.world.props import Prop
from flyproof.scenarios.world.varied import splits
from flyproof.scenarios.world.varied.building import draw_building
from flyproof.scenarios.world.varied.chance import choose
from flyproof.scenarios.world.varied.clutter import scatter
from flyproof.scenarios.world.varied.layout import WarehouseLayout
from flyproof.scenarios.world.varied.looks import LOOKS, Look
from flyproof.scenarios.world.varied.plans import FAMILIES
from flyproof.scenarios.world.varied.props import FINISHES, make_shaped
from flyproof.scenarios.world.varied.shapes import SHAPES
from flyproof.scenarios.world.zones import Zone

PLANS = tuple(FAMILIES)
SPLITS = ("train", "val", "test")


@dataclass(eq=False)
class Warehouse(Builder):
    """A warehouse with named aisles, being filled. Each `add` returns the new object's index in `objects`."""

    layout: WarehouseLayout
    look: Look
    split: str

    def colors(self, kind: str) -> tuple[str, ...]:
        """Those that a kind may have in this split."""
        return _colors(kind, self.split)

    def draw_prop(self, rng: np.random.Generator, kind: str, color: str | None = None) -> Prop:
        """A prop at true size, in a shape that this split allows; likewise its colour, unless one is given."""
        return _draw_prop(rng, kind, color, self.split)

    def scatter_clutter(
        self,
        rng: np.random.Generator,
        keep_out: Sequence[Zone] = (),
        amount: float = 1.0,
        exclude_kinds: Collection[str] = (),
        exclude_colors: Collection[str] = (),
    ) -> None:
        """Leave loose things on the open floor, after the task's own objects are in; `amount` multiplies their number.

        Nothing goes into `keep_out`, an aisle, a mover's way or the 3 m before a loading door. Nothing is of a kind
        already in the scene or in `exclude_kinds`, or resembles one, or is held out from training.
        """

        def draw_prop(kind: str) -> Prop | None:
            colors = [color for color in _colors(kind, "train") if color not in exclude_colors]
            # Squaring favours the kind's usual colour, which comes first.
            return _draw_prop(rng, kind, colors[int(rng.random() ** 2 * len(colors))], "train") if colors else None

        zones, banned = [*keep_out, *self._taken], self._banned(exclude_kinds)
        self.install(scatter(rng, self.layout, self.look, zones, amount, banned, draw_prop))

    def build(self) -> Scene:
        """The scene as it stands. More can be added afterwards, and it can be built again."""
        return replace(self._scene(self.layout.size, self.look.light), materials=self.look.materials)

    def _build_of(self, track: Floats) -> Build:
        # By the place they start from, as their skin is: neither clothes nor order may give the target away.
        rng = np.random.default_rng(np.rint(np.abs(track[0, 1:3]) * 1000).astype(int))
        height = rng.uniform(0.86, 1.06)
        return Build(height, height * rng.uniform(0.88, 1.25))


def _colors(kind: str, split: str) -> tuple[str, ...]:
    if kind not in PROPS:
        raise unknown_name("prop", kind, PROPS)
    held = () if split == "test" else splits.HELD_OUT_COLORS.get(kind, ())
    return tuple(color for color in PROPS[kind].colors if color not in held)


def _draw_prop(rng: np.random.Generator, kind: str, color: str | None, split: str) -> Prop:
    drawn = splits.draw_for(rng, split, _colors(kind, split), splits.HELD_OUT_COLORS.get(kind, ()))
    shape = splits.draw_for(rng, split, tuple(SHAPES.get(kind, ("",))), [splits.HELD_OUT_SHAPES.get(kind, "")])
    return make_shaped(kind, color or drawn, shape, choose(rng, range(FINISHES)))


@overload
def build_warehouse(rng: np.random.Generator) -> SceneBuilder: ...
@overload
def build_warehouse(
    rng: np.random.Generator, plan: str | Sequence[str], split: str = "train", look: str | Sequence[str] = "any"
) -> Warehouse: ...
def build_warehouse(
    rng: np.random.Generator,
    plan: str | Sequence[str] | None = None,
    split: str = "train",
    look: str | Sequence[str] = "any",
) -> SceneBuilder | Warehouse:
    """A building to fill: with no `plan`, the standard hall, which has one look and holds nothing out.

    `plan` and `look` are each a name, several to draw from, or "any". A draw gives a held-out one only in `test`,
    half of the time, unless nothing else was offered.
    """
    if plan is None:
        if look != "any":
            raise InputError("The standard hall has one look. Give a plan too, such as plan='any'.")
        return build_hall(rng)
    if split not in SPLITS:
        raise unknown_name("split", split, SPLITS)
    family = splits.draw_for(rng, split, _offered("floor plan", plan, PLANS), splits.HELD_OUT_PLANS)
    style = splits.draw_for(rng, split, _offered("look", look, tuple(LOOKS)), splits.HELD_OUT_LOOKS)
    layout, drawn, props = draw_building(rng, family, style)
    warehouse = Warehouse(layout, drawn, split)
    warehouse.install(props)
    return warehouse


def _offered(what: str, asked: str | Sequence[str], known: Sequence[str]) -> Sequence[str]:
    names = known if asked == "any" else [asked] if isinstance(asked, str) else asked
    if not names:
        raise InputError(f"Name at least one {what}: {', '.join(known)}.")
    for name in names:
        if name not in known:
            raise unknown_name(what, name, known)
    return names
