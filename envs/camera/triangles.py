"""Meshes in the camera. Embree finds the triangle that each ray meets, and a row of a table says how that looks."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from flyproof.envs.camera import embree
from flyproof.envs.camera.images import Mipmaps, sample
from flyproof.envs.camera.lanes import (
    LANES,
    Lanes,
    Mask,
    Triple,
    along,
    call,
    choose,
    dot,
    kernel,
    least,
    load,
    load_integers,
    some,
    spread,
    store,
    where,
)
from flyproof.envs.camera.table import Rows, aligned, triple
from flyproof.envs.camera.view import View, pixel_steps
from flyproof.scenarios.meshes import check_meshes
from flyproof.scenarios.scene import Mesh

# Columns of a triangle, which fill a cache line. U and V are a gradient g and an offset: u = g . point + offset.
_NORMAL, _COLOR, _OBJECT, _TEXTURE, _U, _V, TRIANGLE_COLUMNS = 0, 3, 6, 7, 8, 12, 16
FIRST_TRIANGLE = -2.0  # where a pixel shows a part's index, triangles count down from here; -1 is nothing
_BEYOND = 1e9


class Caster(NamedTuple):
    """What a kernel needs to cast rays at meshes."""

    intersect: int  # the address of rtcIntersect16, or 0 where there are no meshes
    scene: int
    packet: Rows  # working space
    triangles: Rows


class MeshTable:
    """Meshes, ready to draw. Get one from `mesh_table`."""

    def __init__(self, meshes: tuple[Mesh, ...]) -> None:
        check_meshes(meshes)
        self.textures = list(dict.fromkeys(mesh.texture for mesh in meshes if mesh.texture))
        self._rows = aligned(sum(len(mesh.faces) for mesh in meshes), TRIANGLE_COLUMNS)
        self._scene = None
        if meshes:
            np.concatenate([self._rows_of(mesh) for mesh in meshes], out=self._rows)
            starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
            faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)])
            vertices = np.concatenate([mesh.vertices for mesh in meshes])
            self._scene = embree.EmbreeScene(vertices.astype(np.float32), faces.astype(np.uint32))

    def caster(self) -> tuple[int, int, Rows, Rows]:
        """The fields of a `Caster` with working space of its own."""
        packet = aligned(embree.PACKET_ROWS, LANES)
        embree.prepare_packet(packet)
        intersect, handle = (self._scene.intersect or 0, self._scene.handle) if self._scene else (0, 0)
        return intersect, handle, packet, self._rows

    def _rows_of(self, mesh: Mesh) -> Rows:
        rows = np.zeros((len(mesh.faces), TRIANGLE_COLUMNS), np.float32)
        a, b, c = mesh.vertices.astype(float)[mesh.faces.T]
        normal = np.cross(b - a, c - a)
        square = np.einsum("nd,nd->n", normal, normal).clip(min=1e-40)[:, None]
        rows[:, _NORMAL : _NORMAL + 3], rows[:, _COLOR : _COLOR + 3] = normal / np.sqrt(square), mesh.colors / 255
        rows[:, _OBJECT], rows[:, _TEXTURE] = mesh.object, -1
        if mesh.texture and mesh.uv is not None:
            rows[:, _TEXTURE] = self.textures.index(mesh.texture)
            to_b, to_c = (
                np.cross(c - a, normal) / square,
                np.cross(normal, b - a) / square,
            )  # of the barycentric weights
            for column, values in (_U, mesh.uv[:, 0]), (_V, 1 - mesh.uv[:, 1]):
                at_a, at_b, at_c = values[mesh.faces.T][..., None]
                gradient = rows[:, column : column + 3]
                gradient[:] = (at_b - at_a) * to_b + (at_c - at_a) * to_c
                rows[:, column + 3] = (at_a[:, 0] - np.einsum("nd,nd->n", gradient, a)) % 1
        return rows


@lru_cache(maxsize=2)
def mesh_table(meshes: tuple[Mesh, ...]) -> MeshTable:
    """Made once for a site, whose episodes share its meshes."""
    return MeshTable(meshes)


@kernel
def cast(caster: Caster, origin: Triple, rays: Triple) -> tuple[Lanes, Lanes]:
    """Each ray's nearness and what it shows: 0 and -1 for a miss."""
    packet = caster.packet
    for axis in range(3):
        store(packet, embree.ORIGIN + axis, spread(origin[axis]))
        store(packet, embree.DIRECTION + axis, rays[axis])
    store(packet, embree.FAR, spread(_BEYOND))
    store(packet, embree.GEOMETRY, load(packet, embree.VALID))  # -1, as Embree asks
    start, row = packet.ctypes.data, 4 * LANES
    call(caster.intersect, start + row * embree.VALID, caster.scene, start, start + row * embree.ARGUMENTS)
    far = load(packet, embree.FAR)
    hit = far < _BEYOND
    return where(hit, 1.0 / far, 0.0), where(hit, FIRST_TRIANGLE - load_integers(packet, embree.PRIMITIVE), -1.0)


@kernel
def mesh_surface(
    view: View, triangles: Rows, mipmaps: Mipmaps, shown: Lanes, rays: Triple, depth: Lanes
) -> tuple[Triple, Triple, Lanes, Lanes]:
    """For the lanes that show a triangle: the textured colour, the normal, the object and the texture's number."""
    zero = spread(0.0)
    normal = color = along_u = along_v = zero, zero, zero
    rest = spread(-1.0), spread(-1.0), zero
    v, numbers = zero, FIRST_TRIANGLE - shown
    waiting: Mask = numbers > -1.0
    while some(waiting):
        row = int(least(where(waiting, numbers, _BEYOND)))
        own = numbers == row
        normal = choose(own, triple(triangles, row, _NORMAL), normal)
        color = choose(own, triple(triangles, row, _COLOR), color)
        along_u = choose(own, triple(triangles, row, _U), along_u)
        along_v = choose(own, triple(triangles, row, _V), along_v)
        rest = choose(own, (triangles[row, _OBJECT], triangles[row, _TEXTURE], triangles[row, _U + 3]), rest)
        v, waiting = where(own, triangles[row, _V + 3], v), waiting & ~own
    owner, textures, u = rest
    normal = along((zero, zero, zero), normal, where(dot(normal, rays) > 0.0, -1.0, 1.0))
    waiting = textures > -1.0
    if some(waiting):
        point, (across, down) = along(view.position, rays, depth), pixel_steps(view.axes, normal, rays)
        u, v, size = u + dot(along_u, point), v + dot(along_v, point), depth * view.pitch
        du = (abs(dot(along_u, across)) + abs(dot(along_u, down))) * size
        dv = (abs(dot(along_v, across)) + abs(dot(along_v, down))) * size
        while some(waiting):
            texture = int(least(where(waiting, textures, _BEYOND)))
            own = textures == texture
            red, green, blue = sample(mipmaps, texture, u, v, du, dv, own, True)
            color, waiting = choose(own, (color[0] * red, color[1] * green, color[2] * blue), color), waiting & ~own
    return color, normal, owner, textures
