"""The agent's pictures, kept in the record when they came from a simulator's own camera and cannot be made again."""

import io
import zipfile
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from flyproof.core.storage import reading

VIEWS = "views.zip"
"""In an episode's folder: JPEG files, each named after the millisecond of its capture."""


def encode_views(views: Iterable[tuple[float, NDArray[np.uint8]]]) -> bytes:
    """The content of `VIEWS`, from (flight time, RGB picture) pairs."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for millisecond, picture in {round(1000 * time): picture for time, picture in views}.items():
            with archive.open(zipfile.ZipInfo(f"{millisecond:08d}.jpg"), "w") as member:
                Image.fromarray(picture).save(member, "JPEG", quality=90)
    return content.getvalue()


class StoredViews:
    """A `VIEWS` file."""

    def __init__(self, path: Path) -> None:
        with reading(path), zipfile.ZipFile(path) as archive:
            self._pictures = {int(Path(name).stem): archive.read(name) for name in archive.namelist()}
            if not self._pictures:
                raise ValueError("it holds no image")
        self._times = sorted(self._pictures)

    def at(self, time: float) -> Image.Image:
        """The last picture that the agent had been given by then; before any, the first."""
        index = max(bisect_right(self._times, round(1000 * time)) - 1, 0)
        return Image.open(io.BytesIO(self._pictures[self._times[index]]))
