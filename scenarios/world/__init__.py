"""A seeded warehouse, and the props and people that scenarios put in it."""

from flyproof.scenarios.world.builder import SceneBuilder
from flyproof.scenarios.world.catalogue import CLOTHING, COLORS, PROPS
from flyproof.scenarios.world.outfits import SLOTS, TELLING_SLOTS, Garment, Outfit, draw_distractors, draw_outfit
from flyproof.scenarios.world.props import Opening, Prop, make_gate, make_hoop, make_pad, make_prop
from flyproof.scenarios.world.storage import load_scene, save_scene
from flyproof.scenarios.world.tracks import standing_track, walk_track
from flyproof.scenarios.world.varied.layout import (
    HEADROOM,
    LABEL_MODULE,
    LABEL_SIZE,
    Area,
    Label,
    LoadingDoor,
    RackAisle,
    RackFace,
    Sign,
    WarehouseLayout,
    area_of,
)
from flyproof.scenarios.world.varied.looks import LOOKS
from flyproof.scenarios.world.varied.printing import label_decal, print_label, print_sign, upright_decal
from flyproof.scenarios.world.varied.props import make_shaped
from flyproof.scenarios.world.varied.shapes import SHAPES
from flyproof.scenarios.world.varied.splits import held_out
from flyproof.scenarios.world.varied.warehouse import PLANS, Warehouse, build_warehouse
from flyproof.scenarios.world.zones import Aisle, Circle, Corridor, Rect, Zone

__all__ = [
    "CLOTHING",
    "COLORS",
    "HEADROOM",
    "LABEL_MODULE",
    "LABEL_SIZE",
    "LOOKS",
    "PLANS",
    "PROPS",
    "SHAPES",
    "SLOTS",
    "TELLING_SLOTS",
    "Aisle",
    "Area",
    "Circle",
    "Corridor",
    "Garment",
    "Label",
    "LoadingDoor",
    "Opening",
    "Outfit",
    "Prop",
    "RackAisle",
    "RackFace",
    "Rect",
    "SceneBuilder",
    "Sign",
    "Warehouse",
    "WarehouseLayout",
    "Zone",
    "area_of",
    "build_warehouse",
    "draw_distractors",
    "draw_outfit",
    "held_out",
    "label_decal",
    "load_scene",
    "make_gate",
    "make_hoop",
    "make_pad",
    "make_prop",
    "make_shaped",
    "print_label",
    "print_sign",
    "save_scene",
    "standing_track",
    "upright_decal",
    "walk_track",
]
