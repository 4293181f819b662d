"""Labels and signs as pictures. Each is made once for its text, and shared."""

import math
from functools import cache, lru_cache

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from flyproof.core.errors import InputError
from flyproof.scenarios.scene import Decal, Texture
from flyproof.scenarios.world.catalogue import Rgb
from flyproof.scenarios.world.parts import about
from flyproof.scenarios.world.varied.layout import CODE_CELLS, XY, XYZ, Label

PROUD = 0.003  # of a decal, from the surface under it
PAPER: Rgb = (0.98, 0.98, 0.98)  # grey pictures are the smallest to save
INK: Rgb = (0.04, 0.04, 0.04)
_LABEL_HEIGHT, _CELL = 72, 3  # pixels; a label is twice as wide as it is high


def upright_decal(center: XYZ, yaw: float, size: XY, texture: Texture, text: str = "", owner: int = 0) -> Decal:
    """A picture on an upright surface that faces along `yaw`."""
    return Decal(owner, center, about(2, yaw), size, texture, text)


def label_decal(owner: int, label: Label) -> Decal:
    """A label's picture, for the object with this index."""
    yaw = math.atan2(label.normal[1], label.normal[0])
    return upright_decal(label.center, yaw, label.size, print_label(label.text), label.text, owner)


@lru_cache(maxsize=1500)  # 31 kB each
def print_label(text: str) -> Texture:
    """A QR code on the left half, and the same text in print on the right, with its last field on a second line."""
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    cells = np.asarray(zxingcpp.write_barcode_to_image(code, add_quiet_zones=False)) < 128
    if len(cells) != CODE_CELLS:
        raise InputError(f"The label {text!r} is too long for its code, which holds 14 letters, or 20 capitals.")
    ink = np.zeros((_LABEL_HEIGHT, 2 * _LABEL_HEIGHT), np.uint8)
    ink[4:67, 5:68] = 255 * cells.repeat(_CELL, axis=0).repeat(_CELL, axis=1)
    first, _, second = text.rpartition("-")
    ink[3:35, 76:142], ink[37:69, 76:142] = _lettering(first, 66, 32), _lettering(second, 66, 32)
    return _inked(ink, INK, PAPER)


@lru_cache(maxsize=512)
def print_sign(text: str, ink: Rgb = INK, paper: Rgb = PAPER, aspect: float = 1.0) -> Texture:
    """One line, as large as fits on a sign `aspect` times as wide as it is high."""
    height = 48
    cover = np.zeros((height, round(height * aspect)), np.uint8)
    cover[4:-4, 4:-4] = _lettering(text, cover.shape[1] - 8, height - 8)
    return _inked(cover, ink, paper)


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(96)


@lru_cache(maxsize=1024)
def _lettering(text: str, width: int, height: int) -> NDArray[np.uint8]:
    """How much ink covers each pixel. Long text is narrowed, so that it stays tall."""
    length = math.ceil(_font().getlength(text)) + 12
    page = Image.new("L", (max(length, round(88 * width / height)), 88))
    ImageDraw.Draw(page).text((page.width / 2, 78), text, 255, _font(), "ms", stroke_width=3)
    return np.asarray(page.resize((width, height), Image.Resampling.BOX)) // 64 * 85  # four levels pack well


@cache
def _ramp(ink: Rgb, paper: Rgb) -> NDArray[np.uint8]:
    return np.rint(255 * np.linspace(paper, ink, 256)).astype(np.uint8)


def _inked(cover: NDArray[np.uint8], ink: Rgb, paper: Rgb) -> Texture:
    image = _ramp(ink, paper).take(cover, axis=0)
    image.flags.writeable = False
    return Texture(image)
