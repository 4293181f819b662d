"""Gazebo worlds and models (SDFormat): metres, z up. Nothing is downloaded."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

import numpy as np
from PIL import ImageColor
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.core.settings import decode_text, read_limited
from flyproof.scenarios.sites.importing.files import Model, Reading, find_beside
from flyproof.scenarios.sites.importing.shapes import solid
from flyproof.scenarios.sites.importing.surfaces import Surface, Triangles, triangles_of

SEARCH_PATHS = ("GAZEBO_MODEL_PATH", "GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH")
MAX_XML = 50_000_000  # bytes
MAX_MODELS, MAX_DEPTH = 100_000, 30
MARGIN = 2.0  # m of an endless ground plane that is kept round everything else
MeshReader = Callable[[Path, Reading], Model]


def read_gazebo(path: Path, reading: Reading, read_mesh: MeshReader) -> Model:
    root = _xml(path)
    world = _World(path, reading, read_mesh, root.find("world/state"))
    top = root if root.find("world") is None else root.findall("world")[0]
    if top.find("population") is not None:
        raise InputError("it has a <population>, which Gazebo places as it starts: save the world from Gazebo first")
    if top.find("actor") is not None:
        reading.warnings.append("its actors are left out: a scenario's `traffic` adds people")
    placed = list(world.models_in(top, np.eye(4), path, ()))
    reading.check_faces(sum(len(surface.triangles) for surface, _ in placed))
    surfaces: list[Surface] = [surface.placed(matrix[None]) for surface, matrix in placed]
    if surfaces and world.ground is not None:
        points = np.concatenate([surface.vertices for surface in surfaces])
        low, high = points.min(axis=0) - MARGIN, points.max(axis=0) + MARGIN
        plane = solid("plane", size=high - low)
        # A little low, so that a floor which was modelled on it shows.
        surfaces.append(replace(plane, vertices=plane.vertices + np.r_[(low + high)[:2] / 2, world.ground - 0.002]))
    return Model(surfaces, 1.0, "z")


def _xml(path: Path) -> Element:
    """Gazebo's own parser lets a file have prefixes that it never declares, and comments with two dashes."""
    text = re.sub(r"(?s)<!--.*?-->|<\?xml.*?\?>", "", decode_text(read_limited(path, MAX_XML)))
    return fromstring(re.sub(r"(</?|\s)(\w+):(?=\w+[\s/>=])", r"\1\2_", text))


def _numbers(element: Element, key: str, default: str) -> list[float]:
    return [float(word) for word in ((element.findtext(key) or "").strip() or default).split()]


def _pose(element: Element, parent: Element | None = None, depth: int = 0) -> Floats:
    """In the frame of its parent, among whose children it may name another to be placed from."""
    matrix, tag, values = np.eye(4), element.find("pose"), _numbers(element, "pose", "0 0 0 0 0 0")
    given = {} if tag is None else tag.attrib
    degrees = given.get("degrees") in ("true", "1")
    turn = Rotation.from_quat(values[3:]) if len(values) == 7 else Rotation.from_euler("xyz", values[3:], degrees)
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), values[:3]
    frame = given.get("relative_to") or element.get("attached_to")
    if parent is None or frame in (None, "", "world" if parent.tag == "world" else "__model__", parent.get("name")):
        return matrix
    other = next((each for each in parent if frame in (each.get("name"), each.findtext("name"))), None)
    if other is None or other.tag == "joint" or depth > MAX_DEPTH:
        raise InputError(f"a pose is relative to {frame!r}, which cannot be followed: save the world from Gazebo first")
    return _pose(other, parent, depth + 1) @ matrix


class _World:
    def __init__(self, path: Path, reading: Reading, read_mesh: MeshReader, state: Element | None) -> None:
        self._reading, self._read_mesh = reading, read_mesh
        self._saved = {} if state is None else {model.get("name"): model for model in state.findall("model")}
        listed = [Path(each) for name in SEARCH_PATHS for each in os.environ.get(name, "").split(os.pathsep) if each]
        nearby = [folder / name for folder in path.resolve().parents[:3] for name in ("models", "")]
        self._folders = [*listed, *nearby, Path.home() / ".gazebo/models"]
        self._meshes: dict[Path, Model] = {}
        self._models = 0
        self.ground: float | None = None  # the height of an endless level plane

    def models_in(
        self, parent: Element, above: Floats, file: Path, chain: tuple[Path, ...]
    ) -> Iterator[tuple[Triangles, Floats]]:
        """Each surface with its matrix in the world. `chain` has the file of each model that this one is inside."""
        for element in (each for each in parent if each.tag in ("model", "include")):
            self._models += 1
            if self._models > MAX_MODELS or len(chain) > MAX_DEPTH:
                raise InputError(f"it has over {MAX_MODELS:,} models, or one that includes itself")
            model, source = (element, file) if element.tag == "model" else self._included(element, file, above)
            if model is None:
                continue
            matrix = above @ _pose(model if element.find("pose") is None else element, parent)
            # A world that Gazebo saved holds where its models were moved to, and Gazebo starts from that.
            saved = None if chain else self._saved.get(element.findtext("name") or model.get("name"))
            matrix = matrix if saved is None else _pose(saved)
            scale = np.diag([*_numbers(model if saved is None else saved, "scale", "1 1 1"), 1])
            for link in model.findall("link"):
                moved = (
                    None
                    if saved is None
                    else next((each for each in saved.findall("link") if each.get("name") == link.get("name")), None)
                )
                frame = matrix @ _pose(link, model) if moved is None else _pose(moved)
                for shape in link.findall("visual") or link.findall("collision"):
                    yield from self._shape(shape, frame @ scale @ _pose(shape, link), source)
            yield from self.models_in(model, matrix, source, (*chain, source))

    def _included(self, include: Element, file: Path, above: Floats) -> tuple[Element | None, Path]:
        uri = (include.findtext("uri") or "").strip()
        name = unquote(uri).rstrip("/").rpartition("/")[2].lower().replace(" ", "_")
        if name in ("ground_plane", "sun"):  # Gazebo brings these
            self.ground = (above @ _pose(include))[2, 3] if name == "ground_plane" else self.ground
            return None, file
        found = self._find(uri, file)
        if found.is_dir():
            config = found / "model.config"
            names = [each.text or "" for each in _xml(config).findall("sdf")] if config.is_file() else []
            found /= names[-1].strip() if names else "model.sdf"
        return _xml(found).find("model"), found

    def _find(self, uri: str, file: Path) -> Path:
        scheme, _, name = uri.strip().rpartition("://")
        if scheme.startswith("http"):  # Fuel's OWNER/models/NAME/VERSION/files/PATH, among the models on this disk
            name = re.sub(r"/(\d+|tip)(/files|$)", "", unquote(name.partition("/models/")[2]))
        for folder in file.parent, *self._folders:
            if (folder / name).exists():
                return folder / name
        if found := find_beside(file, name):
            return found
        raise InputError(
            f"{uri} was not found: put its model in a `models` folder beside the world, or in {SEARCH_PATHS[0]}"
        )

    def _shape(self, shape: Element, matrix: Floats, file: Path) -> Iterator[tuple[Triangles, Floats]]:
        for geometry in shape.findall("geometry/*"):
            kind, color = geometry.tag, _color(shape)
            if kind == "plane" and (matrix[:3, :3] @ _numbers(geometry, "normal", "0 0 1"))[2] > 0.999:
                self.ground = matrix[2, 3]
            elif kind == "mesh":
                model = self._mesh(geometry, file)
                # Gazebo takes a mesh's units, but not its up axis.
                scale = np.diag([*np.multiply(_numbers(geometry, "scale", "1 1 1"), model.metres or 1), 1])
                for each in (surface for surface in model.surfaces if isinstance(surface, Triangles)):
                    plain = color is None or each.texture
                    yield each if plain else triangles_of(each.vertices, each.triangles, color), matrix @ scale
            elif kind in ("box", "cylinder", "cone", "capsule", "sphere", "ellipsoid"):
                (radius,), (length,) = (_numbers(geometry, key, "1") for key in ("radius", "length"))
                size = _numbers(geometry, "radii" if kind == "ellipsoid" else "size", "1 1 1")
                made = solid(kind.replace("ellipsoid", "sphere"), radius=radius, length=length, size=size)
                yield triangles_of(made.vertices, made.triangles, color), matrix
            elif kind != "empty":
                raise InputError(f"it has a <{kind}> that cannot be read: replace that with a mesh or a box")

    def _mesh(self, geometry: Element, file: Path) -> Model:
        if geometry.find("submesh") is not None:
            raise InputError("it uses a <submesh>, which cannot be read: export that part as a mesh of its own")
        path = self._find(geometry.findtext("uri") or "", file)
        if path not in self._meshes:
            self._meshes[path] = self._read_mesh(path, self._reading)
        return self._meshes[path]


def _color(shape: Element) -> list[float] | None:
    """The diffuse colour, or else the last word of a name such as Gazebo/FlatBlack if that is a colour."""
    words = re.findall("[A-Z][a-z]+", shape.findtext("material/script/name") or "")
    if words and words[-1].lower() in ImageColor.colormap:
        return [level / 255 for level in ImageColor.getrgb(words[-1])]
    return (_numbers(shape, "material/diffuse", "") or _numbers(shape, "material/ambient", ""))[:3] or None
