"""The ways in which servers put arrays into msgpack and JSON. Only numbers and text are read: nothing is unpickled."""

import base64
import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import import_extra

MAX_MESSAGE = 128 * 2**20  # bytes; enough for the largest image with its depth
_BFLOAT16 = ("bfloat16", "<V2", "|V2")  # numpy has no such type, and writes JAX's as two bytes of no kind

Encoder = Callable[[NDArray[Any]], dict[Any, Any]]


def as_openpi(array: NDArray[Any]) -> dict[Any, Any]:
    return {b"__ndarray__": True, b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}


def as_msgpack_numpy(array: NDArray[Any]) -> dict[Any, Any]:
    return {b"nd": True, b"type": array.dtype.str, b"kind": b"", b"shape": array.shape, b"data": array.tobytes()}


def as_npy(array: NDArray[Any]) -> dict[Any, Any]:
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    return {"__ndarray_class__": True, "as_npy": content.getvalue()}


def as_json_numpy(array: NDArray[Any]) -> dict[Any, Any]:
    return {"__numpy__": base64.b64encode(array.tobytes()).decode(), "dtype": array.dtype.str, "shape": array.shape}


def pack(message: Any, encoder: Encoder = as_openpi) -> bytes:
    """A message as msgpack."""

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:
            raise TypeError(f"a {type(value).__name__} that is not an array of numbers cannot be sent")
        return encoder(value)

    return import_extra("msgpack", "remote").packb(message, default=encode)


def unpack(content: bytes) -> Any:
    """Any fault is a `ValueError`."""
    msgpack = import_extra("msgpack", "remote")
    try:
        return msgpack.unpackb(content, object_hook=decode, strict_map_key=False)
    except (msgpack.UnpackException, ValueError, TypeError) as error:
        raise ValueError(str(error) or "it is not msgpack") from error


def decode(found: dict[Any, Any]) -> Any:
    """The array or number that a map stands for in any of the encodings, or else the map itself."""
    try:
        if b"__ndarray__" in found:
            return _array(found[b"data"], found[b"dtype"], found[b"shape"])
        if b"__npgeneric__" in found:
            return found[b"data"]
        if b"nd" in found:
            # msgpack-numpy describes bfloat16 as a record of one nameless field.
            other = "bfloat16" if found[b"type"] in ([["", "<V2"]], [["", "|V2"]]) else "O"
            return _array(found[b"data"], other if found.get(b"kind") else found[b"type"], found.get(b"shape", ()))
        if "__ndarray_class__" in found:
            array = np.lib.format.read_array(io.BytesIO(found["as_npy"]), allow_pickle=False)
            return _array(array.tobytes(), "bfloat16", list(array.shape)) if array.dtype.str in _BFLOAT16 else array
        if "__numpy__" in found:
            return _array(base64.b64decode(found["__numpy__"]), found["dtype"], found["shape"])
    except (KeyError, TypeError, MemoryError) as error:
        raise ValueError(f"an array is malformed ({type(error).__name__}: {error})") from error
    return found


def _array(data: bytes, dtype: str, shape: list[int]) -> NDArray[Any]:
    if dtype in _BFLOAT16:  # the upper half of a float32
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32).reshape(shape)
    if np.dtype(dtype).kind not in "biufSU":
        raise ValueError("an array holds pickled objects or records, which are never loaded")
    return np.frombuffer(data, dtype).reshape(shape).copy()
