"""glTF and GLB, through trimesh. What it would drop or misplace without a word is done here, or refused."""

import base64
import io
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError, import_extra
from flyproof.core.frames import Floats
from flyproof.core.settings import read_limited
from flyproof.scenarios.scene import Texture
from flyproof.scenarios.sites.importing.files import MAX_BYTES, MAX_ELEMENTS, Model, Reading, find_beside
from flyproof.scenarios.sites.importing.surfaces import Surface, Triangles, to_srgb, triangles_of

INSTANCING, DRACO = "EXT_mesh_gpu_instancing", "KHR_draco_mesh_compression"
_HARMLESS = (
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    INSTANCING,
    DRACO,
    "KHR_mesh_quantization",
)
_TYPES = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
Json = dict[str, Any]


def read_gltf(path: Path, reading: Reading) -> Model:
    content, binary = read_limited(path, MAX_BYTES), b""
    if content.startswith(b"glTF"):  # chunks of JSON and of bytes, each after a header of 8 bytes
        end = 20 + int.from_bytes(content[12:16], "little")
        content, binary = content[20:end], content[end + 8 :]
    gltf = json.loads(content)
    _check(gltf, reading)
    file = _File(path, gltf, binary, reading)
    placings = file.placings()
    primitives = [(mesh, each) for mesh in placings for each in gltf["meshes"][mesh]["primitives"]]
    primitives = [(mesh, each) for mesh, each in primitives if each.get("mode", _TRIANGLES) >= _TRIANGLES]
    copies = {mesh: sum(map(len, matrices)) for mesh, matrices in placings.items()}
    reading.check_faces(sum(_face_count(gltf, each) * copies[mesh] for mesh, each in primitives))
    geometry = file.decoded([each for _, each in primitives])
    surfaces: list[Surface] = [
        file.surface(each, geometry[str(number)]).placed(np.concatenate(placings[mesh]))
        for number, (mesh, each) in enumerate(primitives)
    ]
    return Model(surfaces, 1.0, "y")


def _check(gltf: Json, reading: Reading) -> None:
    if sum(buffer["byteLength"] for buffer in gltf.get("buffers", ())) > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES / 1e6:g} MB; thin or split it first")
    if (most := max((accessor["count"] for accessor in gltf.get("accessors", ())), default=0)) > MAX_ELEMENTS:
        reading.check_faces(most / 3)
    for extension in gltf.get("extensionsRequired", ()):
        if not extension.startswith(_HARMLESS):
            raise InputError(f"it needs {extension}, which cannot be read: export it without that")


def _face_count(gltf: Json, primitive: Json) -> int:
    corners: int = gltf["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]["count"]
    return corners // 3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else corners - 2


def _matrices(translations: Any, rotations: Any, scales: Any) -> Floats:
    """(N, 4, 4). Each argument has one row or N."""
    linear = Rotation.from_quat(np.atleast_2d(rotations)).as_matrix() * np.atleast_2d(scales)[:, None]
    matrices = np.tile(np.eye(4), (max(len(linear), len(np.atleast_2d(translations))), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = linear, translations
    return matrices


class _File:
    def __init__(self, path: Path, gltf: Json, binary: bytes, reading: Reading) -> None:
        self._path, self._gltf, self._reading = path, gltf, reading
        self._buffers = [self._at(buffer["uri"]) if "uri" in buffer else binary for buffer in gltf.get("buffers", ())]

    def placings(self) -> dict[int, list[Floats]]:
        """For each mesh in the scene, arrays (N, 4, 4) of the places where it stands."""
        gltf, placings, seen = self._gltf, defaultdict(list), set()
        waiting = [(node, np.eye(4)) for node in gltf["scenes"][gltf.get("scene", 0)].get("nodes", ())]
        rest = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
        while waiting:
            number, above = waiting.pop()
            if number in seen:
                raise InputError(f"its node {number} has two parents")
            seen.add(number)
            node = gltf["nodes"][number]
            own = _matrices(*(node.get(key.lower(), value) for key, value in rest.items()))[0]
            matrix = above @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else own)
            waiting += [(child, matrix) for child in node.get("children", ())]
            if "mesh" in node:
                given = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
                self._reading.check_faces(max((gltf["accessors"][each]["count"] for each in given.values()), default=0))
                instances = _matrices(*(self._values(given[key]) if key in given else rest[key] for key in rest))
                placings[node["mesh"]].append(matrix @ instances)
        return placings

    def decoded(self, primitives: list[Json]) -> dict[str, Any]:
        """trimesh's arguments for each primitive, by its number."""
        kept = [{**each, "material": 0, "mode": min(each.get("mode", _TRIANGLES), _STRIP)} for each in primitives]
        for primitive in primitives:
            if (
                primitive.get("mode") == _FAN
                or "sparse" in self._gltf["accessors"][primitive["attributes"]["POSITION"]]
            ):
                raise InputError("it has triangle fans or sparse positions, which cannot be read: export it again")
        plain = {
            **{key: self._gltf.get(key, []) for key in ("asset", "accessors", "bufferViews")},
            "buffers": [{"uri": str(number)} for number in range(len(self._buffers))],
            "materials": [{}],  # or it would leave out the texture coordinates
            "meshes": [{"name": str(number), "primitives": [each]} for number, each in enumerate(kept)],
        }
        import_extra("DracoPy", "meshes")  # without it, trimesh gives zeros
        files = {str(number): buffer for number, buffer in enumerate(self._buffers)}
        loader = import_extra("trimesh.exchange.gltf", "meshes")
        return dict(loader.load_gltf(io.BytesIO(json.dumps(plain).encode()), files)["geometry"])

    def surface(self, primitive: Json, decoded: dict[str, Any]) -> Triangles:
        """The material's colour, the vertices' and the texture multiply, and the first two are linear."""
        attributes, accessors, visual = primitive["attributes"], self._gltf["accessors"], decoded["visual"]
        vertices = _scaled(decoded["vertices"], accessors[attributes["POSITION"]])
        if DRACO in primitive.get("extensions", {}) and not vertices.any():
            raise InputError("its Draco data is damaged")
        material = self._gltf["materials"][primitive["material"]] if "material" in primitive else {}
        look = material.get("pbrMetallicRoughness", {})
        older = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
        color, mapping = (
            look.get("baseColorFactor", older.get("diffuseFactor")),
            look.get("baseColorTexture", older.get("diffuseTexture")),
        )
        colors = None if color is None else np.array(color[:3])
        if "COLOR_0" in attributes:
            own = _scaled(visual.vertex_attributes["color"][:, :3], {"normalized": True})
            colors = own if colors is None else own * colors
        uv, texture = None, None
        if mapping and visual.uv is not None:
            texture, uv = self._texture(mapping["index"]), np.array(visual.uv)
            if DRACO not in primitive.get("extensions", {}):
                uv = self._values(attributes[f"TEXCOORD_{mapping.get('texCoord', 0)}"]) * (1, -1) + (0, 1)
            change = mapping.get("extensions", {}).get("KHR_texture_transform", {})
            u, v = ((uv * (1, -1) + (0, 1)) * change.get("scale", (1, 1))).T  # glTF's v points down
            turned = (u + 1j * v) * np.exp(-1j * change.get("rotation", 0)) + complex(*change.get("offset", (0, 0)))
            uv = np.column_stack([turned.real, 1 - turned.imag])
        return triangles_of(vertices, decoded["faces"], None if colors is None else to_srgb(colors), uv, texture)

    def _texture(self, number: int) -> Texture | None:
        texture = self._gltf["textures"][number]
        sources = [texture, *texture.get("extensions", {}).values()]
        image: Json = next((self._gltf["images"][each["source"]] for each in sources if "source" in each), {})
        if "bufferView" in image:
            return self._reading.texture(self._view(image["bufferView"]), f"number {number}")
        if image.get("uri", "").startswith("data:"):
            return self._reading.texture(self._at(image["uri"]), f"number {number}")
        return self._reading.texture_beside(self._path, image.get("uri", ""))

    def _values(self, number: int) -> Floats:
        accessor = self._gltf["accessors"][number]
        if "sparse" in accessor:
            raise InputError("it has sparse instances or texture coordinates, which cannot be read: export it again")
        kind, width = np.dtype(_TYPES[accessor["componentType"]]), int(accessor["type"][-1])
        stride = self._gltf["bufferViews"][accessor["bufferView"]].get("byteStride", width * kind.itemsize)
        layout = self._view(accessor["bufferView"]), accessor.get("byteOffset", 0), (stride, kind.itemsize)
        return _scaled(np.ndarray((accessor["count"], width), kind, *layout), accessor)

    def _view(self, number: int) -> bytes:
        view = self._gltf["bufferViews"][number]
        start = view.get("byteOffset", 0)
        return self._buffers[view["buffer"]][start : start + view["byteLength"]]

    def _at(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if not (found := find_beside(self._path, uri)):
            raise InputError(f"its geometry is in {uri}, which was not found")
        return read_limited(found, MAX_BYTES)


def _scaled(values: np.ndarray, accessor: Json) -> Floats:
    whole = accessor.get("normalized") and values.dtype.kind in "iu"
    return np.maximum(values / np.iinfo(values.dtype).max, -1) if whole else values.astype(float)
