"""What things are called and which colours they come in, read from the shipped catalogues."""

from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML

from flyproof.core.settings import Settings

Rgb = tuple[float, float, float]


class Color(Settings):
    """A colour that words can name."""

    rgb: Rgb


class PropEntry(Settings):
    """The words for one kind of prop; props.yaml explains the fields."""

    nouns: tuple[str, ...]
    colors: tuple[str, ...]
    uses: tuple[str, ...] = ()
    resembles: tuple[str, ...] = ()


class Style(Settings):
    """One sort of garment or equipment."""

    phrases: tuple[str, ...]
    colors: tuple[str, ...] = ()


def _read(name: str) -> dict[str, Any]:
    return YAML(typ="safe").load((files("flyproof.assets") / "catalogues" / f"{name}.yaml").read_bytes())


COLORS = {name: Color(**entry) for name, entry in _read("colors").items()}
PROPS = {kind: PropEntry(**entry) for kind, entry in _read("props").items()}
CLOTHING = {
    slot: {name: Style(**entry) for name, entry in styles.items()} for slot, styles in _read("clothing").items()
}
