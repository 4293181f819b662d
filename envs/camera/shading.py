"""Colour each pixel once, after its part is known: texture times light, less shadow, plus a highlight."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flyproof.envs.camera.antialiasing import keep_tile, smooth_row
from flyproof.envs.camera.images import BRIGHTEST, Mipmaps, interpolate, sample
from flyproof.envs.camera.lanes import (
    Lanes,
    Mask,
    Triple,
    along,
    choose,
    combine,
    dot,
    first,
    inlined,
    kernel,
    load,
    minus,
    project,
    saturate,
    some,
    spread,
    sqrt,
    store_tile,
    where,
)
from flyproof.envs.camera.table import (
    BOX,
    CENTRE,
    COLOR,
    CYLINDER,
    HALF,
    OBJECT,
    PATTERN,
    REPEATS,
    SHAPE,
    SOLID,
    SPHERE,
    TEXTURE,
    Rows,
    axes_of,
    triple,
)
from flyproof.envs.camera.textures import LAMP, METAL, PLAIN, Face, noise, paint, rim_gain
from flyproof.envs.camera.triangles import Caster, mesh_surface
from flyproof.envs.camera.view import View, local_axes, pixel_steps, tile_rays


class Lighting(NamedTuple):
    """`scenarios.scene.Light`, for the kernels."""

    direction: Triple
    color: Triple
    key: float
    ambient: float
    light_map: int  # a texture's number, or -1
    map_place: Triple  # its first corner's x and y, and 1 / its side


@kernel
def shade(
    view: View,
    parts: Rows,
    caster: Caster,
    mipmaps: Mipmaps,
    light: Lighting,
    nearness: Rows,
    shown: Rows,
    shadow: Rows,
    rgb: NDArray[np.uint8],
    depths: NDArray[np.float32],
    ids: NDArray[np.int32],
    ring: Rows,
) -> None:
    """Write the picture, the depths and the object ids. Their sides are whole numbers of tiles.

    `ring` is the working space for smoothing edges, or is empty.
    """
    zero = spread(0.0)
    for row in range(len(nearness) // view.columns):
        for column in range(view.columns):
            tile = row * view.columns + column
            part_of, near = load(shown, tile), load(nearness, tile)
            depth = 1.0 / near
            distance, rays = where(near > 0.0, depth, 1.0), tile_rays(view, view.axes, column, row)
            pools = _pools(view, light, mipmaps, rays, distance)  # first, so that its look-up overlaps the rest
            color, normal, pattern, owner = (zero, zero, zero), (zero, zero, zero), spread(LAMP), spread(-1.0)
            surface, on_mesh = part_of, part_of < -1.0
            if some(on_mesh):
                color, normal, owner, texture = mesh_surface(view, caster.triangles, mipmaps, part_of, rays, distance)
                pattern, surface = where(on_mesh, PLAIN, pattern), where(on_mesh, -3.0 - texture, surface)
            waiting = part_of > -1.0
            while some(waiting):
                part = int(shown[tile, first(waiting)])
                own = part_of == part
                own_color, own_normal = _surface(view, parts, mipmaps, part, own, rays, distance)
                color, normal = choose(own, own_color, color), choose(own, own_normal, normal)
                pattern, owner = where(own, parts[part, PATTERN], pattern), where(own, parts[part, OBJECT], owner)
                waiting = waiting & ~own
            lit = _illuminate(view, light, pools, rays, distance, color, normal, pattern, load(shadow, tile))
            red, green, blue = choose(pattern == LAMP, color, lit)
            levels = _level(red), _level(green), _level(blue)
            store_tile(rgb, column, row, levels)
            if len(ring):
                # Triangles with no texture, such as a painted line and the floor beside it, differ by colour alone.
                surface = where(surface == -2.0, surface + 0.2 * dot(color, (0.9, 1.7, 0.5)), surface)
                keep_tile(view, ring, column, row, levels, near, part_of, normal, surface)
            store_tile(depths, column, row, (depth,))
            store_tile(ids, column, row, (owner,))
        if len(ring) and row:
            smooth_row(view, parts, caster, ring, row - 1, rgb)
    if len(ring):
        smooth_row(view, parts, caster, ring, len(nearness) // view.columns - 1, rgb)


@inlined
def _level(value: Lanes) -> Lanes:
    return saturate(value) * 255.0 + 0.5


@inlined
def _surface(
    view: View, parts: Rows, mipmaps: Mipmaps, part: int, own: Mask, rays: Triple, depth: Lanes
) -> tuple[Triple, Triple]:
    """The textured colour and the world-frame normal where rays meet a part."""
    axes, shape, half = axes_of(parts, part), int(parts[part, SHAPE]), triple(parts, part, HALF)
    direction = project(axes, rays)
    point = along(project(axes, minus(view.position, triple(parts, part, CENTRE))), direction, depth)
    normal = _normal(shape, half, point, direction)
    color = triple(parts, part, COLOR)
    # A seed that moves with the part and does not depend on what else is in the scene.
    seed = (color[0] + 3 * color[1] + 7 * color[2] + half[0] + half[2]) * 61.8
    face = _face(view, local_axes(view, axes), half, point, normal, direction, depth)
    boxy, seed = shape == BOX and parts[part, SOLID] != 0, seed - int(seed)
    if parts[part, TEXTURE] < 0:
        return paint(int(parts[part, PATTERN]), color, seed, boxy, face), combine(axes, normal)
    repeats = parts[part, REPEATS]
    across, up, middle = (repeats, repeats, 0.0) if repeats else (0.5 / half[1], 0.5 / half[2], 0.5)
    u, v, texture = middle + face.s * across, middle - face.t * up, int(parts[part, TEXTURE])
    red, green, blue = sample(mipmaps, texture, u, v, face.ds * across, face.dt * up, own, repeats != 0)
    gain = rim_gain(face) if boxy else spread(1.0)
    return (color[0] * red * gain, color[1] * green * gain, color[2] * blue * gain), combine(axes, normal)


@inlined
def _normal(shape: int, half: Triple, point: Triple, direction: Triple) -> Triple:
    x, y, z = point
    past_z, facing_z = abs(z) - half[2], where(direction[2] < 0.0, 1.0, -1.0)
    if shape == BOX:
        past_x, past_y = abs(x) - half[0], abs(y) - half[1]
        on_z = past_z > max(past_x, past_y)
        on_x = ~on_z & (past_x > past_y)
        return (
            where(on_x, where(direction[0] < 0.0, 1.0, -1.0), 0.0),
            where(on_x | on_z, 0.0, where(direction[1] < 0.0, 1.0, -1.0)),
            where(on_z, facing_z, 0.0),
        )
    scale = 1.0 / half[0]
    if shape == CYLINDER:
        on_cap = past_z > sqrt(x * x + y * y) - half[0]
        return where(on_cap, 0.0, x * scale), where(on_cap, 0.0, y * scale), where(on_cap, facing_z, 0.0)
    length = 0.0 if shape == SPHERE else half[2]
    return x * scale, y * scale, (z - min(max(z, -length), length)) * scale


@inlined
def _face(view: View, camera: Any, half: Triple, point: Triple, normal: Triple, ray: Triple, depth: Lanes) -> Face:
    """Texture coordinates, projected along the normal's largest component."""
    (across, down), size = pixel_steps(camera, normal, ray), depth * view.pitch
    dx = (abs(across[0]) + abs(down[0])) * size + 1e-4
    dy = (abs(across[1]) + abs(down[1])) * size + 1e-4
    dz = (abs(across[2]) + abs(down[2])) * size + 1e-4
    side = abs(normal[2]) < max(abs(normal[0]), abs(normal[1]))
    s, ds, half_s = choose(side & (abs(normal[0]) > abs(normal[1])), (point[1], dy, half[1]), (point[0], dx, half[0]))
    t, dt, half_t = choose(side, (point[2], dz, half[2]), (point[1], dy, half[1]))
    return Face(s, t, ds, dt, half_s, half_t, side)


@inlined
def _pools(view: View, light: Lighting, mipmaps: Mipmaps, rays: Triple, depth: Lanes) -> Lanes:
    """How much brighter or darker it is where the rays end."""
    x, y, _ = along(view.position, rays, depth)
    if light.light_map < 0:
        return 1.0 + 0.2 * noise(x * 0.22 + light.direction[0] * 50, y * 0.22 + light.direction[1] * 50)
    low_x, low_y, scale = light.map_place
    return interpolate(mipmaps, light.light_map, 0, (x - low_x) * scale, (y - low_y) * scale, False)[0] * BRIGHTEST


@inlined
def _illuminate(
    view: View,
    light: Lighting,
    pools: Lanes,
    rays: Triple,
    depth: Lanes,
    color: Triple,
    normal: Triple,
    pattern: Lanes,
    shadow: Lanes,
) -> Triple:
    z = along(view.position, rays, depth)[2]
    length = sqrt(dot(rays, rays))
    shrink = -1.0 / length
    eye = rays[0] * shrink, rays[1] * shrink, rays[2] * shrink
    facing, to_light = dot(normal, eye), dot(normal, light.direction)
    # A hall has many lamps and bright walls, so the key light wraps round, and the fill favours what faces the eye.
    key = light.key * (0.5 + 0.5 * to_light)
    fill = light.ambient * (0.96 + 0.26 * facing - 0.1 * normal[2] * normal[2])
    skirting = 0.16 * saturate(1.0 - z * 3.0) * (1.0 - abs(normal[2]))
    exposure = pools * (1.0 - skirting - shadow * saturate(normal[2])) / (1.0 + 0.004 * depth * length)
    # The highlight comes from a light between the key and the eye; the key alone would never glint on an upright side.
    halfway = along(eye, light.direction, 0.45)
    glint = max(dot(normal, halfway), 0.0)
    glint = min(glint * glint / dot(halfway, halfway), 1.0)
    glint = max(glint, 0.1)  # its 16th power would be subnormal, which is slow
    for _ in range(4):
        glint = glint * glint
    sheen = 0.05 * key + 0.03 * facing * fill  # gives black things a shape
    gain, gloss = (key + fill) * exposure, (where(pattern == METAL, glint * (0.35 * light.key), 0.0) + sheen) * exposure
    return (
        (color[0] * gain + gloss) * light.color[0],
        (color[1] * gain + gloss) * light.color[1],
        (color[2] * gain + gloss) * light.color[2],
    )
