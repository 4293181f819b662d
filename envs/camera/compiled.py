"""The kernels that Python calls, compiled on first use and cached on disk."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.frames import Floats
from flyproof.envs.camera.images import Mipmaps
from flyproof.envs.camera.lanes import TILE, Triple, inlined
from flyproof.envs.camera.queries import nearest_solid, sees
from flyproof.envs.camera.shading import Lighting, shade
from flyproof.envs.camera.shadows import Ground, cast_shadows, outline_parts
from flyproof.envs.camera.table import Rows, index_parts, quaternion_axes, triple
from flyproof.envs.camera.triangles import Caster
from flyproof.envs.camera.view import View
from flyproof.envs.camera.visibility import find_parts
from flyproof.envs.compiling import cached, digest
from flyproof.scenarios.scene import Pattern, Shape


@inlined
def _placement(pose: Floats) -> tuple[Triple, Any]:
    """The position and the axes of x, y, z and an xyzw quaternion."""
    position = np.float32(pose[0]), np.float32(pose[1]), np.float32(pose[2])
    return position, quaternion_axes(pose[3], pose[4], pose[5], pose[6])


def _entries(sources: str) -> list[Any]:
    def index(parts: Rows, outlines: Rows, start: int, stop: int, groups: Rows, count: int) -> int:
        _ = sources
        count = index_parts(parts, start, stop, groups, count)
        outline_parts(parts, start, stop, outlines)
        return count

    def draw(
        parts: Rows,
        outlines: Rows,
        groups: Rows,
        pose: Floats,
        edge: float,
        width: int,
        height: int,
        light: Rows,
        mipmaps: Mipmaps,
        intersect: int,
        mesh_scene: int,
        packet: Rows,
        triangles: Rows,
        links: NDArray[np.int32],
        tiles: Rows,
        summaries: Rows,
        ring: Rows,
        rgb: NDArray[np.uint8],
        depth: NDArray[np.float32],
        ids: NDArray[np.int32],
    ) -> None:
        _ = sources
        position, axes = _placement(pose)
        pitch = 2 * edge / width
        left, up = np.float32(pitch * (width - 1) / 2), np.float32(pitch * (height - 1) / 2)
        view = View(position, axes, np.float32(pitch), left, up, width, height, (width + TILE - 1) // TILE)
        lighting = Lighting(
            triple(light, 0, 0), triple(light, 0, 3), light[0, 6], light[0, 7], int(light[0, 8]), triple(light, 0, 9)
        )
        caster = Caster(intersect, mesh_scene, packet, triangles)
        nearness, shown, shadow, ground = tiles[0], tiles[1], tiles[3], Ground(tiles[2], summaries[0], summaries[1])
        find_parts(view, parts, groups, caster, links, nearness, shown, summaries[2])
        cast_shadows(view, outlines, groups, lighting.direction, nearness, ground, shadow)
        shade(view, parts, caster, mipmaps, lighting, nearness, shown, shadow, rgb, depth, ids, ring)

    def nearest(parts: Rows, groups: Rows, points: Floats, among: NDArray[np.bool_]) -> tuple[float, int]:
        _ = sources
        least, owner = np.inf, -1
        for row in range(len(points)):
            distance, nearest = nearest_solid(parts, groups, (points[row, 0], points[row, 1], points[row, 2]), among)
            if distance < least:
                least, owner = distance, nearest
        return least, owner

    def in_view(parts: Rows, groups: Rows, pose: Floats, edge: float, top_edge: float, target: int) -> bool:
        _ = sources
        position, axes = _placement(pose)
        return sees(parts, groups, position, axes, (edge, top_edge), target)

    return [cached(entry, error_model="numpy", _nrt=False) for entry in (index, draw, nearest, in_view)]


index, draw, nearest, in_view = _entries(digest(Path(__file__).parent.glob("*.py"), [*Shape, *Pattern]))
