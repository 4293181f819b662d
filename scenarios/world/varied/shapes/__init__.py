"""The shapes that each kind of prop comes in, at true size. Each stands on the origin and faces +x.

The colour that a model is given covers most of what is seen of it, so that the colour's name stays true.
"""

from collections.abc import Callable

from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.models import MODELS
from flyproof.scenarios.world.parts import Row, stretch
from flyproof.scenarios.world.varied.shapes import containers, equipment, furniture, safety

Model = Callable[[Rgb], list[Row]]


def _standard(kind: str, scale: float) -> Model:
    """The standard hall's model, which is larger than life, brought to its true size."""
    return lambda color: stretch(MODELS[kind](color), scale, scale)


SHAPES: dict[str, dict[str, Model]] = {
    "drum": {
        "steel": _standard("drum", 0.82),
        "plastic": containers.plastic_drum,
        "banded": containers.banded_drum,
        "keg": containers.keg,
    },
    "cone": {
        "traffic": safety.traffic_cone,
        "small": safety.small_cone,
        "motorway": safety.motorway_cone,
        "slim": safety.slim_cone,
    },
    "crate": {
        "wooden": _standard("crate", 0.95),
        "plastic": containers.plastic_crate,
        "long": containers.long_crate,
        "slatted": containers.slatted_crate,
    },
    "pallet": {
        "slatted": containers.slatted_pallet,
        "euro": containers.euro_pallet,
        "footed": containers.footed_pallet,
    },
    "bin": {
        "wheelie": _standard("bin", 0.93),
        "skip": containers.four_wheeled_bin,
        "swing_top": containers.swing_top_bin,
        "round": containers.round_bin,
    },
    "forklift": {
        "electric": _standard("forklift", 1.0),
        "compact": _standard("forklift", 0.9),
        "gas": equipment.gas_forklift,
        "reach": equipment.reach_truck,
    },
    "trolley": {
        "platform": _standard("trolley", 0.85),
        "shelved": equipment.shelved_trolley,
        "two_ended": equipment.two_ended_trolley,
        "roll_cage": equipment.roll_cage,
    },
    "ladder": {
        "step": _standard("ladder", 0.9),
        "short": equipment.short_ladder,
        "platform": equipment.platform_ladder,
    },
    "toolbox": {"chest": _standard("toolbox", 0.88), "tall": equipment.tall_toolbox, "wide": equipment.wide_toolbox},
    "broom": {"push": equipment.push_broom, "house": equipment.house_broom},
    "table": {
        "plain": _standard("table", 0.93),
        "bench": furniture.workbench,
        "trestle": furniture.trestle_table,
        "round": furniture.round_table,
    },
    "chair": {"padded": _standard("chair", 0.8), "moulded": furniture.moulded_chair, "office": furniture.office_chair},
    "door": {"single": _standard("door", 0.92), "double": furniture.double_door},
    "pillar": {"round": _standard("pillar", 0.8), "square": furniture.square_pillar, "girder": furniture.girder_pillar},
    "bollard": {"domed": safety.domed_bollard, "banded": safety.banded_bollard, "square": safety.square_bollard},
    "extinguisher": {
        "wheeled": _standard("extinguisher", 0.85),
        "portable": safety.portable_extinguisher,
        "stand": safety.extinguisher_on_stand,
    },
    "first_aid_box": {"post": _standard("first_aid_box", 0.75), "case": safety.first_aid_case},
}
