"""Kinds of object that a scenario file defines for itself."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from flyproof.core.errors import unknown_name
from flyproof.core.settings import Settings
from flyproof.scenarios.wording import Phrase
from flyproof.scenarios.world import COLORS, Prop
from flyproof.scenarios.world.parts import Row, ball, block, disc
from flyproof.scenarios.world.props import assemble, rgb_of


def _known_color(color: str) -> str:
    if color not in COLORS:
        raise unknown_name("colour", color, COLORS)
    return color


ColorName = Annotated[str, AfterValidator(_known_color)]
Size = Annotated[float, Field(ge=0.01, le=5)]
_MEASURES = {"box": "length, width, height", "cylinder": "diameter, height", "sphere": "diameter"}


class CustomPart(Settings):
    """An upright solid."""

    shape: Literal["box", "cylinder", "sphere"]
    size: tuple[Size, ...]
    at: tuple[float, float, Annotated[float, Field(ge=0, le=5)]] = (0.0, 0.0, 0.0)  # the centre of its underside
    color: ColorName | None = None  # None: the colour that the words give the object

    @model_validator(mode="after")
    def _has_its_measures(self) -> Self:
        if len(self.size) != len(_MEASURES[self.shape].split()):
            raise ValueError(f"the size of a {self.shape} is [{_MEASURES[self.shape]}]")
        return self

    def row(self, color: str) -> Row:
        rgb, (x, y, z) = rgb_of(self.color or color), self.at
        if self.shape == "box":
            return block(self.at, (self.size[0], self.size[1], self.size[2]), rgb)
        radius = self.size[0] / 2
        return (
            disc(self.at, radius, self.size[1], rgb)
            if self.shape == "cylinder"
            else ball((x, y, z + radius), radius, rgb)
        )


class CustomObject(Settings):
    """A kind of object, which comes in any colour."""

    nouns: tuple[Phrase, ...] = ()  # what an instruction may call it; by default its key
    uses: tuple[Phrase, ...] = ()  # for `search`: each completes "something to ..."
    parts: tuple[CustomPart, ...] = Field(min_length=1, max_length=50)

    @model_validator(mode="after")
    def _shows_its_color(self) -> Self:
        if all(part.color for part in self.parts):
            raise ValueError("leave at least one part without a color: it takes the one that tells look-alikes apart")
        return self

    def prop(self, kind: str, color: str) -> Prop:
        return assemble(kind, [part.row(color) for part in self.parts], {"color": color})
