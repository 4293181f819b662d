"""Storing a finished network as weights and ONNX graphs in one file, which flies without torch."""

import inspect
import logging
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from flyproof.agents.graphs import WEIGHT_PREFIX
from flyproof.agents.weights import FORMAT_VERSION, GRAPH_PREFIX, GRAPHLESS_FORMAT, Network
from flyproof.core.errors import InputError, import_extra
from flyproof.training.checkpoints import load_tensors, save_tensors

OPSET = 20


@dataclass(frozen=True)
class Graph:
    """One computation of a network.

    Attributes:
        call: Uses the network's parameters, and returns a tensor or a tuple of tensors. It is given the inputs by
            name if it has parameters of those names, and otherwise in their order. Noise must be an input.
        inputs: An example of each, by the name that `Network.run` will take.
        dynamic: For an input's name, the axes whose size is free, such as `{"image": [0]}`.
    """

    call: Callable[..., Any]
    inputs: Mapping[str, Tensor]
    dynamic: Mapping[str, Collection[int]] = field(default_factory=dict)


def save_network(
    path: Path, model: str, network: nn.Module, graphs: Mapping[str, Graph], metadata: Mapping[str, Any]
) -> None:
    """Write a file of format 3, with floats in half precision. Each graph is first run once on its examples."""
    tensors = {name: _stored(name, tensor) for name, tensor in network.state_dict().items()}
    for name, graph in graphs.items():
        tensors[GRAPH_PREFIX + name] = torch.frombuffer(bytearray(export_graph(network, graph)), dtype=torch.uint8)
    trial = Network({name: tensor.numpy() for name, tensor in tensors.items()}, {}, str(path))
    for name, graph in graphs.items():
        trial.run(name, **{key: example.numpy(force=True) for key, example in graph.inputs.items()})
    save_tensors(path, tensors, model, {**metadata, "format_version": FORMAT_VERSION, "model": model})


def load_state(path: Path, model: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The state dict of a file of format 3, with floats in float32, and its metadata."""
    tensors, metadata = load_tensors(path, model)
    if metadata["format_version"] <= GRAPHLESS_FORMAT:
        raise InputError(f"{path} holds a network of Flyproof 0.2.0 or earlier, which flies but cannot be trained on.")
    state = {name: tensor for name, tensor in tensors.items() if not name.startswith(GRAPH_PREFIX)}
    return {name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in state.items()}, metadata


def export_graph(network: nn.Module, graph: Graph) -> bytes:
    """An ONNX model in evaluation mode. What it uses of the network's state dict are inputs, and hold no values."""
    onnxscript = import_extra("onnxscript", "train")
    if unknown := graph.dynamic.keys() - graph.inputs.keys():
        raise ValueError(f"Free axes are given for {sorted(unknown)}, which are not inputs.")
    free = {name: [axis % each.ndim for axis in graph.dynamic.get(name, ())] for name, each in graph.inputs.items()}
    shapes = tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in free.values())
    with _quiet(), _evaluating(network), torch.no_grad():
        program = torch.onnx.export(
            _Caller(network, graph).eval(),
            tuple(_widened(example, free[name]) for name, example in graph.inputs.items()),
            input_names=list(graph.inputs),
            dynamic_shapes=(shapes,) if any(shapes) else None,
            opset_version=OPSET,
            dynamo=True,
            optimize=False,  # it would fold the weights into constants of other names
            verbose=False,
        )
        assert program is not None
        exported = program.model
        for value, (name, axes) in zip(exported.graph.inputs, free.items(), strict=True):
            if fixed := [axis for axis in axes if value.shape is not None and isinstance(value.shape[axis], int)]:
                raise ValueError(f"The code fixes the size of axis {fixed[0]} of {name!r}, as `len` or `int` would.")
        for name in network.state_dict():
            weight = exported.graph.initializers.pop(f"network.{name}", None)
            if weight is not None and (weight.uses() or weight.is_graph_output()):
                weight.name, weight.const_value = WEIGHT_PREFIX + name, None
                exported.graph.inputs.append(weight)
        onnxscript.optimizer.optimize_ir(exported)
    proto = onnxscript.ir.to_proto(exported)
    _strip(proto)
    return proto.SerializeToString()


class _Caller(nn.Module):
    """torch exports only a module's `forward`, and names only the weights that the module owns."""

    def __init__(self, network: nn.Module, graph: Graph) -> None:
        super().__init__()
        self.network, self._graph = network, graph
        self._by_name = graph.inputs.keys() <= inspect.signature(graph.call).parameters.keys()

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, ...]:
        named = dict(zip(self._graph.inputs, inputs, strict=True))
        outputs = self._graph.call(**named) if self._by_name else self._graph.call(*inputs)
        # An input that is returned as it is would lose its name to the output.
        return outputs.clone() if isinstance(outputs, Tensor) else tuple(output.clone() for output in outputs)


def _widened(example: Tensor, free: Collection[int]) -> Tensor:
    """A copy with no free axis of size one, from which torch would export a graph that is wrong at other sizes."""
    return example.detach().repeat([2 if axis in free and size == 1 else 1 for axis, size in enumerate(example.shape)])


def _stored(name: str, tensor: Tensor) -> Tensor:
    stored = tensor.detach().cpu().half() if tensor.is_floating_point() else tensor.detach().cpu()
    if stored.isnan().any() or (stored.isinf() & tensor.isfinite().cpu()).any():
        raise ValueError(f"{name} holds NaN, or a value too large for half precision.")
    return stored


def _strip(message: Any) -> None:
    """Remove the exporter's notes, which hold stack traces and paths, and the shapes that onnxruntime infers."""
    for descriptor, value in message.ListFields():
        if descriptor.name in ("metadata_props", "doc_string", "value_info"):
            message.ClearField(descriptor.name)
        elif descriptor.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                _strip(part)


@contextmanager
def _evaluating(network: nn.Module) -> Iterator[None]:
    modes = {module: module.training for module in network.modules()}
    network.eval()
    try:
        yield
    finally:
        for module, mode in modes.items():
            module.training = mode


@contextmanager
def _quiet() -> Iterator[None]:
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
