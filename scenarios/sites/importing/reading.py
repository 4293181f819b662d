"""Choosing the reader for a file, and turning whatever a parser makes of a damaged one into an `InputError`."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.scenarios.sites.importing.clouds import read_cloud
from flyproof.scenarios.sites.importing.collada import read_collada
from flyproof.scenarios.sites.importing.files import MAX_BYTES, Model, Reading
from flyproof.scenarios.sites.importing.gazebo import read_gazebo
from flyproof.scenarios.sites.importing.gltf import read_gltf
from flyproof.scenarios.sites.importing.mesh_files import read_ply_mesh, read_stl
from flyproof.scenarios.sites.importing.obj import read_obj
from flyproof.scenarios.sites.importing.ros_map import read_ros_map
from flyproof.scenarios.sites.importing.surfaces import Cloud

HEADER_BYTES = 65_536
SINGLE_PRECISION = (".gltf", ".glb", ".stl", ".dae")  # as they are stored or read
MAP_SUFFIXES = (".yaml", ".yml")
Reader = Callable[[Path, Reading], Model]


def read_model(path: Path, reading: Reading, map_height: float = 0.0) -> Model:
    """What a file holds, in its own units and axes."""
    readers: dict[str, Reader] = {
        **dict.fromkeys((".gltf", ".glb"), read_gltf),
        ".obj": read_obj,
        ".dae": read_collada,
        ".stl": read_stl,
        **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _read_usd),
        **dict.fromkeys((".ply", ".pcd"), _read_scan),
        **dict.fromkeys((".world", ".sdf"), partial(read_gazebo, read_mesh=read_model)),
        **dict.fromkeys(MAP_SUFFIXES, partial(read_ros_map, height=map_height)),
    }
    try:
        if not (reader := readers.get(path.suffix.lower())):
            raise InputError(f"a site is imported from one of {', '.join(readers)}; for a ROS map, give its .yaml")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES / 1e6:g} MB; thin or split it first")
        model = reader(path, reading)
        surfaces = [each for each in model.surfaces if isinstance(each, Cloud) or len(each.triangles)]
        if not surfaces:
            raise InputError("damaged, or with no triangles or points")
        if not all(np.isfinite(surface.vertices).all() for surface in surfaces):
            raise InputError("a vertex is not a finite number")
        return model._replace(surfaces=surfaces)
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except MemoryError as error:
        raise InputError(f"{path}: there is not enough memory to read it; thin or split it first") from error
    except Exception as error:  # each library raises kinds of its own
        fault = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise InputError(f"{path}: damaged, or with no triangles or points ({fault})") from error


def _read_usd(path: Path, reading: Reading) -> Model:
    import_extra("pxr", "usd")
    from flyproof.scenarios.sites.importing.usd import read_usd

    return read_usd(path, reading)


def _read_scan(path: Path, reading: Reading) -> Model:
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
    if faces := re.search(rb"(?m)^element face +([1-9]\d*)", header):
        return read_ply_mesh(path, reading, header, int(faces[1]))
    return read_cloud(path, reading, header)
