"""Wavefront OBJ, with its MTL files.

trimesh is not used here, since it fills a concave face, and counts a negative index from the end of the file.
"""

import re
from array import array
from contextlib import suppress
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.sites.importing.files import MAX_BYTES, Model, Reading
from flyproof.scenarios.sites.importing.polygons import triangulate
from flyproof.scenarios.sites.importing.surfaces import Surface, triangles_of

_TEXTURE_OPTIONS = re.compile(r"(-\w+(\s+(on|off|[-+]?[\d.]+)(?=\s))+\s+)*")  # such as "-s 1 1 1 -clamp on"
Material = tuple[list[float] | None, Path, str | None]  # its colour, its file, and the image that it names


def read_obj(path: Path, reading: Reading) -> Model:
    content = read_limited(path, MAX_BYTES)
    reading.check_faces(content.count(b"\nf "))
    points, places = array("d"), array("d", (0, 0))  # x y z r g b, or -1; and u v, of which row 0 stands for none
    groups: dict[str, tuple[array[int], array[int]]] = {}  # by material: vertex and place by corner, corners by face
    materials: dict[str, Material] = {}
    corners, counts = groups.setdefault("", (array("q"), array("q")))
    for line in re.sub(r"\\\r?\n", " ", decode_text(content)).splitlines():
        key, *words = line.split(" #")[0].split() or [""]
        if key == "v":
            points.extend(map(float, words[:6] if len(words) >= 6 else [words[0], words[1], words[2], *["-1"] * 3]))
        elif key == "vt":
            places.extend(map(float, [*words, "0"][:2]))
        elif key == "f":
            for word in words:
                vertex, place = (int(number or 0) for number in [*word.split("/"), ""][:2])
                corners.extend(
                    (vertex + (len(points) // 6 if vertex < 0 else -1), place + (place < 0) * len(places) // 2)
                )
            counts.append(len(words))
        elif key == "usemtl":
            corners, counts = groups.setdefault(line.strip()[6:].strip(), (array("q"), array("q")))
        elif key == "mtllib":
            materials |= _materials(reading.find(path, line.strip()[6:]))
    table, uv = np.reshape(points, (-1, 6)), np.reshape(places, (-1, 2))
    surfaces: list[Surface] = []
    for name, (corners, counts) in groups.items():
        vertex_rows, place_rows = np.reshape(corners, (-1, 2)).astype(np.int64).T
        if ((vertex_rows < 0) | (vertex_rows >= len(table))).any():
            raise InputError("a face names a vertex that the file does not have")
        own, (color, library, image) = table[vertex_rows], materials.get(name, (None, path, None))
        texture = reading.texture_beside(library, image) if image and place_rows.any() else None
        colors = own[:, 3:] / (255 if own[:, 3:].max(initial=0) > 2 else 1) if (own[:, 3:] >= 0).all() else color
        faces = triangulate(own[:, :3], np.array(counts, dtype=np.int64))[0]
        surfaces.append(triangles_of(own[:, :3], faces, None if texture else colors, uv[place_rows], texture))
    return Model(surfaces)


def _materials(path: Path | None) -> dict[str, Material]:
    materials: dict[str, Material] = {}
    for block in re.split(r"(?m)^\s*newmtl\b", decode_text(read_limited(path, MAX_BYTES)) if path else "")[1:]:
        color, image = (re.search(rf"(?mi)^\s*{key}\s+(.+)", block) for key in ("Kd", "map_Kd"))
        rgb, name = None, _TEXTURE_OPTIONS.sub("", image[1].strip(), count=1) if image else None
        with suppress(ValueError):  # it may be a spectrum
            rgb = [float(level) for level in (color[1].split() * 3)[:3]] if color else None
        materials[block.partition("\n")[0].strip()] = rgb, path or Path(), name
    return materials
