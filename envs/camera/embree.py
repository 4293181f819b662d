"""Embree's C interface. The `embreex` wheel brings the library, but its own bindings cast one ray at a time."""

import ctypes
import weakref
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from importlib.metadata import files

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError, import_extra

# Rows of sixteen words: an RTCRayHit16, then its mask of valid rays and an RTCIntersectArguments.
ORIGIN, DIRECTION, FAR, RAY_MASK, PRIMITIVE, GEOMETRY, VALID, ARGUMENTS, PACKET_ROWS = 0, 4, 8, 9, 17, 18, 22, 23, 24
_TRIANGLE, _INDEX, _VERTEX, _UINT3, _FLOAT3 = 0, 0, 1, 0x5003, 0x9003
_ROBUST, _COHERENT = 1 << 2, 1 << 16
_SIGNATURES = {
    "rtcNewDevice": (c_void_p, c_char_p),
    "rtcGetDeviceError": (c_int, c_void_p),
    "rtcNewScene": (c_void_p, c_void_p),
    "rtcSetSceneFlags": (None, c_void_p, c_int),
    "rtcNewGeometry": (c_void_p, c_void_p, c_int),
    "rtcSetNewGeometryBuffer": (c_void_p, c_void_p, c_int, c_int, c_int, c_size_t, c_size_t),
    "rtcCommitGeometry": (None, c_void_p),
    "rtcAttachGeometry": (c_int, c_void_p, c_void_p),
    "rtcReleaseGeometry": (None, c_void_p),
    "rtcCommitScene": (None, c_void_p),
    "rtcReleaseScene": (None, c_void_p),
}


@cache
def _embree() -> tuple[ctypes.CDLL, int]:
    """The library and a device. One thread keeps to a worker's one core, and builds the same tree every time."""
    import_extra("embreex.rtcore", "meshes")  # it loads what the library itself needs
    found = (file for file in files("embreex") or () if file.name.startswith(("libembree4", "embree4")))
    library = ctypes.CDLL(str(next(found).locate()))
    for name, (result, *arguments) in _SIGNATURES.items():
        getattr(library, name).restype, getattr(library, name).argtypes = result, arguments
    return library, library.rtcNewDevice(b"threads=1")


class EmbreeScene:
    """Triangles, ready for rays. Kernels call the function at `intersect` with `handle` and a packet."""

    def __init__(self, vertices: NDArray[np.float32], faces: NDArray[np.uint32]) -> None:
        rtc, device = _embree()
        self.handle: int = rtc.rtcNewScene(device)
        self.intersect = ctypes.cast(rtc.rtcIntersect16, c_void_p).value
        weakref.finalize(self, rtc.rtcReleaseScene, self.handle)
        rtc.rtcSetSceneFlags(self.handle, _ROBUST)  # or a ray can slip between two triangles
        geometry = rtc.rtcNewGeometry(device, _TRIANGLE)
        for kind, layout, rows in (_VERTEX, _FLOAT3, vertices), (_INDEX, _UINT3, faces):
            if buffer := rtc.rtcSetNewGeometryBuffer(geometry, kind, 0, layout, 12, len(rows)):
                ctypes.memmove(buffer, rows.tobytes(), rows.nbytes)
        rtc.rtcCommitGeometry(geometry)
        rtc.rtcAttachGeometry(self.handle, geometry)
        rtc.rtcReleaseGeometry(geometry)
        rtc.rtcCommitScene(self.handle)
        if code := rtc.rtcGetDeviceError(device):
            raise InputError(f"Embree could not take {len(faces):,} triangles: its error {code} (4 is out of memory).")


def prepare_packet(packet: NDArray[np.float32]) -> None:
    """Fill in what is the same for every cast."""
    words = packet.view(np.int32)
    words[:] = 0
    words[[RAY_MASK, VALID]] = -1
    words[ARGUMENTS, :2] = _COHERENT, -1  # flags, and all features
