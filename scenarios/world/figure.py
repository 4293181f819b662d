"""A worker's body and clothes, standing straight and facing +x, with the joints that each part hangs from."""

from typing import NamedTuple

import numpy as np

from flyproof.core.frames import Floats
from flyproof.scenarios.scene import Pattern
from flyproof.scenarios.world.catalogue import COLORS, Rgb
from flyproof.scenarios.world.models import SIDES
from flyproof.scenarios.world.outfits import Garment, Outfit
from flyproof.scenarios.world.parts import RUBBER, TIMBER, WHITE, Row, ball, block, box, disc, limb, shade, stretch
from flyproof.scenarios.world.props import Prop, assemble

FABRIC = Pattern.FABRIC
HIP, KNEE, ELBOW, SHOULDER, HEAD = 0.92, 0.5, 1.13, 1.41, 1.665
SKINS: tuple[Rgb, ...] = ((0.9, 0.71, 0.59), (0.8, 0.6, 0.46), (0.62, 0.43, 0.31), (0.42, 0.28, 0.2))
HAIR: Rgb = (0.16, 0.11, 0.08)
UNDERSHIRT: Rgb = (0.33, 0.35, 0.38)
REFLECTIVE: Rgb = (0.82, 0.84, 0.85)
# The strokes of a seven-segment digit: clockwise from the top, and then the middle. These five are the least alike.
BIB_DIGITS = {"2": "abdeg", "3": "abcdg", "4": "bcfg", "5": "acdfg", "7": "abc"}
_STROKES = {"a": (0, 2), "b": (1, 1), "c": (1, -1), "d": (0, -2), "e": (-1, -1), "f": (-1, 1), "g": (0, 0)}

Joints = tuple[float, float, float, float, float, float]
"""One row of `Walker.joints`."""
RIGID: Joints = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class Build(NamedTuple):
    """A body's proportions, as multiples of the standard figure's, which is 1.87 m tall in a helmet."""

    height: float = 1.0
    girth: float = 1.0


def make_figure(outfit: Outfit, skin: Rgb, build: Build, tag: str = "") -> tuple[Prop, Floats]:
    """The figure, and its `Walker.joints`. `tag` is one of `BIB_DIGITS`, to wear on its back and chest."""
    head = _head(outfit["headwear"], skin)
    groups = [(RIGID, [*_trunk(outfit), *(_bib(tag) if tag else _accessory(outfit["accessory"]))])]
    for side in SIDES:
        groups += [*_leg(outfit, skin, side), *_arm(outfit, skin, side)]
    traits = {slot: garment.phrases[0] for slot, garment in outfit.items()} | ({"tag": tag} if tag else {})
    body = [row for _, rows in groups for row in rows]
    joints = np.array([RIGID] * len(head) + [joints for joints, rows in groups for _ in rows])
    if build != Build():
        head, body = stretch(head, build.height, build.height), stretch(body, build.girth, build.height)
        joints[:, [1, 3]] *= build.height
    return assemble("worker", [*head, *body], traits), joints


def _rgb(garment: Garment) -> Rgb:
    assert garment.color is not None
    red, green, blue = COLORS[garment.color].rgb
    # Dyed cloth is duller than paint, and at full strength reads as plastic. What must be seen stays bright.
    strength = 1.0 if garment.style in ("helmet", "cap", "vest") else 0.78
    grey = (1 - strength) * (red + green + blue) / 4
    return red * strength + grey, green * strength + grey, blue * strength + grey


def _head(headwear: Garment, skin: Rgb) -> list[Row]:
    color = _rgb(headwear)
    rows = [
        limb((0, 0, 1.48), (0.005, 0, 1.58), 0.05, skin),
        limb((0.018, 0, HEAD - 0.035), (0.01, 0, HEAD + 0.02), 0.088, skin),
        ball((-0.018, 0, HEAD + 0.01), 0.092, HAIR),
        ball((0.105, 0, HEAD - 0.025), 0.017, shade(skin, 0.92)),
        box((0.097, 0, HEAD - 0.065), (0.012, 0.045, 0.01), shade(skin, 0.6)),
        *(ball((0.088, 0.035 * side, HEAD + 0.005), 0.013, HAIR) for side in SIDES),
    ]
    if headwear.style == "helmet":
        dome = ball((-0.005, 0, HEAD + 0.085), 0.116, color, Pattern.METAL)
        return [*rows, dome, disc((0.015, 0, HEAD + 0.04), 0.142, 0.018, color, Pattern.METAL)]
    return [*rows, ball((-0.005, 0, HEAD + 0.07), 0.106, color), disc((0.1, 0, HEAD + 0.045), 0.09, 0.014, color)]


def _trunk(outfit: Outfit) -> list[Row]:
    top, bottom = _rgb(outfit["upper"]), _rgb(outfit["lower"])
    rows = [
        limb((-0.015, -0.06, 0.93), (-0.015, 0.06, 0.93), 0.125, bottom, FABRIC),
        limb((0, -0.14, SHOULDER + 0.015), (0, 0.14, SHOULDER + 0.015), 0.075, top, FABRIC),
        limb((0, 0, 1.08), (0, 0, 1.35), 0.132, top, FABRIC),
        *(limb((0, 0.05 * side, 1.06), (0, 0.068 * side, 1.35), 0.128, top, FABRIC) for side in SIDES),
    ]
    if outfit["upper"].style == "vest":
        rows.append(disc((0, 0, 1.14), 0.136, 0.04, REFLECTIVE))
        rows += [disc((0, 0.056 * side, 1.14), 0.132, 0.04, REFLECTIVE) for side in SIDES]
        rows += [box((0, 0.075 * side, 1.28), (0.26, 0.03, 0.2), REFLECTIVE) for side in SIDES]
    elif outfit["upper"].style == "jacket":
        rows += [box((0.128, 0, 1.21), (0.014, 0.01, 0.34), RUBBER), disc((0, 0, 1.48), 0.075, 0.05, shade(top, 0.7))]
    return rows


def _bib(digit: str) -> list[Row]:
    """Of parts, since what moves can bear no decal."""
    z, unit, stroke, rows = 1.24, 0.065, 0.045, []
    for side in SIDES:
        rows.append(box((0.14 * side, 0, z), (0.01, 0.28, 0.4), WHITE))
        for right, up in map(_STROKES.__getitem__, BIB_DIGITS[digit]):
            size = (stroke, 2 * unit + stroke) if right else (2 * unit + stroke, stroke)
            rows.append(box((0.147 * side, side * right * unit, z + up * unit), (0.004, *size), RUBBER))
    return rows


def _accessory(accessory: Garment) -> list[Row]:
    """Small enough to leave the upper garment showing from every side."""
    if accessory.style == "backpack":
        return [limb((-0.15, 0, 1.2), (-0.15, 0, 1.3), 0.09, _rgb(accessory), FABRIC)]
    if accessory.style == "belt":
        pouches = [box((0.02, 0.175 * side, 0.92), (0.12, 0.05, 0.15), _rgb(accessory)) for side in SIDES]
        return [box((0, 0, 0.99), (0.26, 0.33, 0.045), _rgb(accessory)), *pouches]
    if accessory.style == "radio":
        return [box((0.135, 0.1, 1.33), (0.04, 0.06, 0.11), RUBBER), disc((0.135, 0.11, 1.38), 0.007, 0.09, RUBBER)]
    return []  # a clipboard swings with the hand that holds it


def _leg(outfit: Outfit, skin: Rgb, side: int) -> list[tuple[Joints, list[Row]]]:
    cloth, shoe = _rgb(outfit["lower"]), _rgb(outfit["footwear"])
    thigh = limb((0, 0.088 * side, HIP - 0.04), (0.01, 0.105 * side, KNEE + 0.05), 0.088, cloth, FABRIC)
    knee, ankle = (0.01, 0.108 * side, KNEE), (-0.01, 0.12 * side, 0.12)
    bare = outfit["lower"].style == "shorts"
    lower = [
        limb(knee, ankle, 0.052, skin) if bare else limb(knee, ankle, 0.066, cloth, FABRIC),
        limb((-0.025, 0.12 * side, 0.052), (0.13, 0.135 * side, 0.052), 0.052, shoe),
    ]
    if outfit["footwear"].style == "boots":
        lower.append(disc((-0.008, 0.12 * side, 0.05), 0.071, 0.17, shoe))
    return [((side, HIP, 0.38, KNEE, 0.0, 0.0), [thigh]), ((side, HIP, 0.38, KNEE, 0.0, -0.8), lower)]


def _arm(outfit: Outfit, skin: Rgb, side: int) -> list[tuple[Joints, list[Row]]]:
    style = outfit["upper"].style
    sleeve = UNDERSHIRT if style == "vest" else _rgb(outfit["upper"])
    hand = skin if outfit["gloves"].style == "bare" else _rgb(outfit["gloves"])
    elbow, wrist = (0, 0.255 * side, ELBOW), (0, 0.27 * side, 0.9)
    upper = [limb((0, 0.195 * side, SHOULDER), elbow, 0.054, sleeve, FABRIC)]
    lower = [
        limb(elbow, wrist, 0.046, sleeve, FABRIC) if style == "jacket" else limb(elbow, wrist, 0.039, skin),
        limb((0, 0.27 * side, 0.86), (0.005, 0.265 * side, 0.8), 0.039, hand),
    ]
    if outfit["accessory"].style == "clipboard" and side > 0:
        lower += [
            block((0, 0.25, 0.55), (0.22, 0.012, 0.3), TIMBER),
            block((0, 0.25, 0.57), (0.19, 0.016, 0.24), WHITE),
        ]
    return [((-side, SHOULDER, 0.35, ELBOW, 0.0, 0.0), upper), ((-side, SHOULDER, 0.35, ELBOW, 0.3, 0.3), lower)]
