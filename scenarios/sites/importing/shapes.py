"""The simple solids that Gazebo and USD describe by their sizes. Round ones lie along z."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flyproof.core.errors import import_extra
from flyproof.scenarios.sites.importing.surfaces import Triangles, triangles_of

SIDES = 32  # of a round shape, which is then at most 0.5% of its radius too thin


def solid(kind: str, *, radius: float = 1.0, length: float = 1.0, size: ArrayLike = (1, 1, 1)) -> Triangles:
    """A box, cylinder, cone, capsule, sphere or plane about the origin, stretched by `size`.

    A capsule's length is without its caps.
    """
    make = import_extra("trimesh.creation", "meshes")
    if kind == "plane":
        corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2
        return triangles_of(corners * size, [(0, 1, 2), (0, 2, 3)])
    shapes: dict[str, Any] = {
        "box": make.box,
        "cylinder": lambda: make.cylinder(radius, length, SIDES),
        "cone": lambda: make.cone(radius, length, SIDES),
        "capsule": lambda: make.capsule(length, radius, [SIDES // 2, SIDES]),
        "sphere": lambda: make.icosphere(3, radius),
    }
    mesh = shapes[kind]()
    return triangles_of((mesh.vertices - mesh.bounds.mean(axis=0)) * size, mesh.faces)
