"""The colours and typeface of every map and video, the report's included."""

from functools import cache
from pathlib import Path

from PIL import ImageFont

COLORS = {
    "paper": "#f4f3ef",
    "grid": "#e5e3dc",
    "edge": "#a8a69e",
    "ink": "#1f2430",
    "path": "#1d5fd6",
    "ahead": "#a9c1ee",
    "reference": "#6b7280",
    "target": "#0b8457",
    "lookalike": "#a53cc2",
    "proposal": "#f08a00",
    "failure": "#d92d20",
}


@cache
def font(pixels: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which comes with matplotlib and so looks the same on every machine."""
    from matplotlib import get_data_path

    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", name), pixels)
