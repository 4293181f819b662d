"""The sizes of the encoder that the reference policies share. Imports no torch."""

from pydantic import Field, PositiveInt

from flyproof.core.settings import Settings

CELL = 8  # pixels along each side of a cell of its feature map


class Widths(Settings):
    """Channels, in multiples of 32 from `tokens` on."""

    word: PositiveInt = 96
    stem: PositiveInt = 48
    grid: PositiveInt = 64
    tokens: int = Field(default=128, gt=0, multiple_of=32)
    text: int = Field(default=96, gt=0, multiple_of=32)
    blocks: PositiveInt = 3  # of attention over the frame
