"""Polygons as triangles. A wall with a doorway cut from it is one concave polygon, which a fan would close."""

import numpy as np

from flyproof.core.errors import import_extra
from flyproof.core.frames import Floats
from flyproof.scenarios.sites.importing.surfaces import Integers


def triangulate(corners: Floats, counts: Integers) -> tuple[Integers, Integers]:
    """Triangles (T, 3) as rows of `corners`, where each polygon has `counts` rows in turn; and the polygon of each."""
    starts = np.cumsum(counts) - counts
    triangles, owners = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
    for count in np.unique(counts[counts >= 3]):
        polygons = np.flatnonzero(counts == count)
        rows = starts[polygons, None] + np.arange(count)
        points = corners[rows] - corners[rows[:, :1]]
        fan = np.cross(points[:, 1:-1], points[:, 2:])
        normals = fan.sum(axis=1)
        folds = (np.einsum("pkd,pd->pk", fan, normals) < 0).any(axis=1)
        order = np.column_stack([np.zeros(count - 2, int), np.arange(1, count - 1), np.arange(2, count)])
        triangles.append(rows[~folds][:, order].reshape(-1, 3))
        owners.append(polygons[~folds].repeat(count - 2))
        for each in np.flatnonzero(folds):
            flat = np.delete(points[each], np.abs(normals[each]).argmax(), axis=1).astype(float, order="C")
            ears = import_extra("mapbox_earcut", "meshes").triangulate_float64(flat, np.array([count], np.uint32))
            triangles.append(rows[each][ears].reshape(-1, 3))
            owners.append(np.full(len(ears) // 3, polygons[each]))
    return np.concatenate(triangles), np.concatenate(owners)
