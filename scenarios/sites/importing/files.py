"""What every reader shares: the limits, the files that a model refers to, and its textures."""

import io
import warnings
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from PIL import Image

from flyproof.core.errors import InputError
from flyproof.core.settings import read_limited
from flyproof.scenarios.meshes import MAX_TEXELS, MAX_TEXTURE_SIDE
from flyproof.scenarios.scene import Texture
from flyproof.scenarios.sites.importing.surfaces import Surface

MAX_BYTES = 500_000_000
MAX_ELEMENTS = 20_000_000  # points, or faces of which only boxes or a crop are kept
MAX_IMAGE_SIDE = 8192  # pixels, in the file


class Model(NamedTuple):
    """What a file holds, in its own units and axes."""

    surfaces: list[Surface]
    metres: float | None = None  # in one of its units, if it says
    up: str | None = None  # likewise
    floor: float | None = None  # its height, likewise


@dataclass
class Reading:
    """The state of one import, which may open many files."""

    most_faces: int
    warnings: list[str] = field(default_factory=list)
    _textures: dict[bytes, Texture] = field(default_factory=dict)  # by content, since models carry copies

    def check_faces(self, count: float) -> None:
        """Call this before making that many."""
        if count > self.most_faces:
            remedy = "give --crop or --boxes, or " * (self.most_faces < MAX_ELEMENTS)
            raise InputError(f"{count:,.0f} faces, over the limit of {self.most_faces:,}: {remedy}thin it first")

    def find(self, model: Path, name: str) -> Path | None:
        """A file of materials or an image. Without it the building is still the right one, so that only warns."""
        if not (found := find_beside(model, name)):
            self.warnings.append(f"{model.name} names {name.strip()}, which was not found")
        return found

    def texture_beside(self, model: Path, name: str) -> Texture | None:
        """The image that a model names."""
        found = self.find(model, name)
        return self.texture(read_limited(found, MAX_BYTES), found.name) if found else None

    def texture(self, content: bytes, name: str) -> Texture | None:
        """An image file's pixels, made smaller if they are more than the camera takes."""
        key = sha256(content).digest()
        if key not in self._textures:
            try:
                image = open_image(content, name)
                scale = min(1.0, MAX_TEXTURE_SIDE / max(image.size))
                size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
                held = sum(texture.image[..., 0].size for texture in self._textures.values())
                if held + size[0] * size[1] > MAX_TEXELS:
                    raise InputError(f"its textures are over the limit of {MAX_TEXELS:,} pixels in all: shrink them")
                if image.mode.startswith("I"):  # 16 bits of grey, which Pillow would clip
                    image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
                self._textures[key] = Texture(np.asarray(image.convert("RGB").resize(size, Image.Resampling.BOX)))
            except OSError:
                self.warnings.append(f"the texture {name} is damaged, or in a format that Pillow does not read")
                return None
        return self._textures[key]


def open_image(content: bytes, name: str) -> Image.Image:
    """Refuses one that is too large before its pixels are read."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content))
        if max(image.size) <= MAX_IMAGE_SIDE:
            return image
    except Image.DecompressionBombError:
        pass
    raise InputError(f"the image {name} is over the limit of {MAX_IMAGE_SIDE:,} pixels a side: shrink it")


def find_beside(model: Path, name: str) -> Path | None:
    """The file that a model means, whose author may have had other slashes, capitals or folders than we do."""
    given = PurePosixPath(name.strip().removeprefix("file://").replace("\\", "/"))
    folders = ".", "textures", "../textures", "../materials/textures"
    for candidate in given, *(PurePosixPath(folder, given.name) for folder in folders):
        for path in model.parent / candidate, model.parent / unquote(str(candidate)):
            others = path.parent.iterdir() if path.parent.is_dir() else ()
            for each in path, *(other for other in others if other.name.lower() == path.name.lower()):
                if each.is_file():
                    return each
    return None
