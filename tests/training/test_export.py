"""Format 3: torch is the oracle for what a stored network computes, and `onnx` for what its graphs hold."""

import pickle
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper
from torch import nn

from flyproof.agents.weights import FORMAT_VERSION, load_arrays, load_network
from flyproof.core.errors import InputError
from flyproof.training.checkpoints import save_tensors
from flyproof.training.export import Graph, load_state, save_network


class Small(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("table", torch.randint(-127, 128, (50, 16), dtype=torch.int8))
        self.register_buffer("ramp", torch.linspace(0, 1, 16), persistent=False)
        self.scale = nn.Parameter(torch.tensor(0.02))
        self.stem = nn.Sequential(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.GELU(), nn.Dropout(0.5))
        self.out, self.tied = nn.Linear(16, 16), nn.Linear(16, 16)
        self.attend = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True, norm_first=True)
        self.tied.weight = self.out.weight

    def read(self, ids):
        return self.attend(self.out(self.table[ids].float() * self.scale + self.ramp))

    def forward(self, image, noise):
        features = self.stem(image.permute(0, 3, 1, 2) / 255).mean((2, 3))
        return self.tied(features) + noise, features.argmax(-1), noise


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    torch.manual_seed(0)
    network, path = Small().half().float(), tmp_path_factory.mktemp("export") / "small.safetensors"
    examples = {"noise": torch.zeros(1, 16), "image": torch.zeros(1, 8, 8, 3, dtype=torch.uint8)}
    graphs = {
        "read": Graph(network.read, {"tokens": torch.zeros(1, 5, dtype=torch.long)}, {"tokens": [0, 1]}),
        "look": Graph(network.forward, examples, {"image": [0], "noise": [0]}),
    }
    save_network(path, "small", network, graphs, {"rate": 2})
    assert network.training
    return network.eval(), path


@pytest.mark.parametrize("batch", [1, 3])
def test_each_graph_computes_what_torch_does_at_any_free_size(stored, batch):
    network, path = stored
    flown, rng = load_network(path, "small"), np.random.default_rng(0)
    ids, noise = rng.integers(50, size=(batch, 7)), rng.normal(size=(batch, 16))
    image = rng.integers(256, size=(batch, 8, 8, 3), dtype=np.uint8)
    with torch.no_grad():
        expected = [network.read(torch.tensor(ids)), *network(torch.tensor(image), torch.tensor(noise).float())]
    found = flown.run("read", tokens=ids) + pickle.loads(pickle.dumps(flown)).run("look", image=image, noise=noise)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
    assert flown.metadata == {"format_version": 3, "model": "small", "rate": 2}


def test_the_file_holds_each_weight_once_and_nothing_of_this_machine(stored):
    network, path = stored
    arrays, _ = load_arrays(path, "small")
    assert (arrays["table"].dtype, arrays["out.weight"].dtype) == (np.int8, np.float16)
    for name in ("graphs/read", "graphs/look"):
        graph = onnx.load_from_string(arrays[name].tobytes())
        onnx.checker.check_model(graph)
        assert all(np.prod(constant.dims) <= 16 for constant in graph.graph.initializer)
    assert b".py" not in path.read_bytes() and str(Path.cwd()).encode() not in path.read_bytes()
    torch.testing.assert_close(load_state(path, "small")[0], dict(network.state_dict()), rtol=0, atol=0)


def test_wrong_names_are_refused(stored):
    with pytest.raises(InputError, match="holds small weights, not large"):
        load_network(stored[1], "large")
    with pytest.raises(InputError, match="Did you mean 'look'"):
        load_network(stored[1], "small").run("lok")
    with pytest.raises(InputError, match="takes tokens, not ids"):
        load_network(stored[1], "small").run("read", ids=[[1]])


@pytest.mark.parametrize("kept", [0, 100, -1])
def test_a_file_cut_short_is_refused(stored, tmp_path, kept):
    (tmp_path / "cut").write_bytes(stored[1].read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short"):
        load_network(tmp_path / "cut", "small")


@pytest.mark.parametrize(
    ("version", "words"), [(FORMAT_VERSION + 1, "newer Flyproof"), (2, "holds no graphs"), ("3", "not a Flyproof")]
)
def test_other_formats_are_refused(tmp_path, version, words):
    save_tensors(tmp_path / "other", {}, "small", {"format_version": version})
    with pytest.raises(InputError, match=words):
        load_network(tmp_path / "other", "small")


def test_a_weight_that_half_precision_cannot_hold_is_refused(tmp_path):
    network = nn.Linear(1, 1)
    nn.init.constant_(network.bias, 1e6)
    with pytest.raises(ValueError, match="bias holds"):
        save_network(tmp_path / "large", "small", network, {}, {})


def graph_of(node, inputs=(), constants=()):
    described = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in (*inputs, "y")]
    return helper.make_graph([node], "graph", described[:-1], described[-1:], constants)


def model_of(*arguments, **options):
    graph = graph_of(*arguments, **options)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 20)]).SerializeToString()


OUTSIDE = TensorProto(
    name="x", dims=[1], data_type=1, data_location=1, external_data=[{"key": "location", "value": "x"}]
)
COPY = helper.make_node("Identity", ["x"], ["y"])
BRANCH = graph_of(helper.make_node("Constant", [], ["y"], value=OUTSIDE))
FAULTS = {
    "points to an external data file": model_of(COPY, constants=[OUTSIDE]),
    "external data": model_of(helper.make_node("If", ["x"], ["y"], then_branch=BRANCH, else_branch=BRANCH), ["x"]),
    "custom operator": model_of(helper.make_node("Mine", ["x"], ["y"], domain="mine"), ["x"]),
    "needs the weight 'x'": model_of(helper.make_node("Identity", ["weights/x"], ["y"]), ["weights/x"]),
    "is damaged": model_of(COPY, ["x"])[:-9],
    "cannot be run": model_of(helper.make_node("Unheard", ["x"], ["y"]), ["x"]),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_faulty_graph_is_refused(tmp_path, words):
    tensors = {"graphs/only": torch.tensor(list(FAULTS[words]), dtype=torch.uint8)}
    save_tensors(tmp_path / "faulty", tensors, "small", {"format_version": 3})
    with pytest.raises(InputError, match=f"faulty: graph 'only' .*{words}"):
        load_network(tmp_path / "faulty", "small").run("only", x=[1.0])
