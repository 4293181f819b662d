"""ONNX graphs without weights: checking one, giving it its weights, and running it with onnxruntime.

The few fields that matter are read from the protobuf directly, so that flight does not need the `onnx` package.
"""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flyproof.core.errors import InputError

WEIGHT_PREFIX = "weights/"
"""An input of a graph whose name starts with this is the weight that the rest names."""

# Field numbers, from onnx.proto.
_MODEL_GRAPH, _GRAPH_INITIALIZER, _GRAPH_INPUT, _NODE_DOMAIN, _INPUT_NAME = 7, 5, 11, 7, 1
_TENSOR_DIMS, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_BYTES = 1, 2, 8, 9
_PARTS = {
    "model": {_MODEL_GRAPH: "graph"},
    "graph": {1: "node", _GRAPH_INITIALIZER: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
_REFUSED = {
    ("model", 20): "holds training steps",
    ("model", 25): "defines custom operators",
    ("tensor", 13): "points to an external data file",
}
_TYPE_CODES = {"float32": 1, "uint8": 2, "int8": 3, "int16": 5, "int32": 6, "int64": 7, "bool": 9}
_NUMPY_NAMES = {"float": "float32", "double": "float64"}
_DEEPEST = 100  # messages within messages, as in protobuf's own parser


class Session:
    """One graph and its weights, run on one thread in float32. onnxruntime starts at the first call.

    A fault of the graph or the weights is an `InputError` that begins with `source`.
    """

    def __init__(self, graph: bytes, weights: Mapping[str, NDArray[Any]], source: str) -> None:
        self._source = source
        try:
            _check(graph, "model")
            self._graph, names = _without_weight_inputs(graph)
        except (ValueError, IndexError) as error:
            fault = error if isinstance(error, InputError) else "is damaged"
            raise InputError(f"{source} {fault}.") from error
        if missing := [name for name in names if name not in weights]:
            raise InputError(f"{source} needs the weight {missing[0]!r}, which the file lacks.")
        self._weights = {name: weights[name] for name in names}

    def __call__(self, /, **inputs: ArrayLike) -> list[NDArray[Any]]:
        """The graph's outputs. Each input is converted to the type that the graph takes."""
        session, types, outputs = self._started
        if inputs.keys() != types.keys():
            raise InputError(f"{self._source} takes {', '.join(types)}, not {', '.join(inputs) or 'nothing'}.")
        return session.run(outputs, {name: np.asarray(inputs[name], kind, "C") for name, kind in types.items()})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_started"}

    @cached_property
    def _started(self) -> tuple[Any, dict[str, np.dtype[Any]], list[str]]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or importing it starts an uploader and stores a device identifier
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # in case the user's code imported it first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        options.log_severity_level = 4  # faults are raised, and need not be printed too
        options.add_session_config_entry("session.load_model_format", "ONNX")  # the only one that was checked
        try:
            # As constants, the weights are folded and packed once. Protobuf merges messages that follow each other.
            constants = b"".join(_constant(name, weight) for name, weight in self._weights.items())
            model = self._graph + _field(_MODEL_GRAPH, constants)
            session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)
            kinds = {each.name: each.type.removeprefix("tensor(").removesuffix(")") for each in session.get_inputs()}
            types = {name: np.dtype(_NUMPY_NAMES.get(kind, kind)) for name, kind in kinds.items()}
        except Exception as error:  # onnxruntime's errors share no base class
            raise InputError(f"{self._source} cannot be run: {' '.join(str(error).split())[:300]}") from error
        return session, types, [each.name for each in session.get_outputs()]


def _check(message: bytes, kind: str, depth: int = 0) -> None:
    """Refuse whatever would make onnxruntime read another file, or use an operator outside the ONNX standard."""
    if depth > _DEEPEST:
        raise InputError("is nested too deeply")
    for number, content, _ in _fields(message):
        if (kind, number) in _REFUSED:
            raise InputError(_REFUSED[kind, number])
        if (kind, number) == ("node", _NODE_DOMAIN) and content not in (b"", b"ai.onnx"):
            raise InputError(f"uses a custom operator, of the domain {content.decode()[:60]!r}")
        if number in _PARTS[kind]:
            _check(content, _PARTS[kind][number], depth + 1)


def _without_weight_inputs(model: bytes) -> tuple[bytes, list[str]]:
    """Also gives the weights' names. onnxruntime treats no input as a constant, even one that has a value."""
    rest, graph, names = [], [], []
    for number, content, whole in _fields(model):
        if number != _MODEL_GRAPH:
            rest.append(whole)
            continue
        for part, described, encoded in _fields(content):
            found = _fields(described) if part == _GRAPH_INPUT else ()
            name = next((text.decode() for field, text, _ in found if field == _INPUT_NAME), "")
            if name.startswith(WEIGHT_PREFIX):
                names.append(name.removeprefix(WEIGHT_PREFIX))
            else:
                graph.append(encoded)
    return b"".join(rest) + _field(_MODEL_GRAPH, b"".join(graph)), names


def _constant(name: str, weight: NDArray[Any]) -> bytes:
    weight = weight.astype("<f4") if weight.dtype.kind == "f" else weight
    numbers = [*((_TENSOR_DIMS, size) for size in weight.shape), (_TENSOR_TYPE, _TYPE_CODES[weight.dtype.name])]
    header = b"".join(_varint(field << 3) + _varint(value) for field, value in numbers)
    header += _field(_TENSOR_NAME, (WEIGHT_PREFIX + name).encode())
    return _field(_GRAPH_INITIALIZER, header + _field(_TENSOR_BYTES, weight.tobytes()))


def _fields(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each field's number, its content, and its whole encoding."""
    end = 0
    while end < len(message):
        first = end
        tag, start = _read_varint(message, first)
        if tag >> 32 or tag & 7 not in (0, 1, 2, 5):
            raise ValueError("not a field")
        if tag & 7 == 0:
            end = _read_varint(message, start)[1]
        elif tag & 7 == 2:
            length, start = _read_varint(message, start)
            end = start + length
        else:
            end = start + (8 if tag & 7 == 1 else 4)
        if end > len(message):
            raise ValueError("cut short")
        yield tag >> 3, message[start:end], message[first:end]


def _read_varint(message: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    if message[at] < 0x80:
        return message[at], at + 1
    value = 0
    for place, byte in enumerate(message[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("not a number")


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _field(number: int, content: bytes) -> bytes:
    return _varint(number << 3 | 2) + _varint(len(content)) + content
