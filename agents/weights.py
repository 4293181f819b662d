"""Weight files: safetensors with JSON metadata and a format version. Opening one runs no code and reads no other.

Format 3 holds a network's ONNX graphs beside its weights. See docs/reference/weight-files.md.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from flyproof import assets
from flyproof.agents.graphs import Session
from flyproof.core.errors import InputError, unknown_name
from flyproof.core.storage import reading

FORMAT_VERSION = 3
GRAPHLESS_FORMAT = 2  # of a file of tensors alone; it differs from 1 in the network of `diffwam` only
GRAPH_PREFIX = "graphs/"
WEIGHTS = Path(assets.__file__).parent / "weights"
WORD_VECTORS = WEIGHTS / "words.safetensors"


class Network:
    """The graphs of one weight file, which share its weights. `source` names it in errors."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], metadata: dict[str, Any], source: str) -> None:
        self.metadata = metadata
        self.weights = {name: array for name, array in arrays.items() if not name.startswith(GRAPH_PREFIX)}
        graphs = {name.removeprefix(GRAPH_PREFIX): arrays[name] for name in arrays if name not in self.weights}
        self._sessions = {
            name: Session(graph.tobytes(), self.weights, f"{source}: graph {name!r}") for name, graph in graphs.items()
        }

    @property
    def graphs(self) -> list[str]:
        return sorted(self._sessions)

    def run(self, graph: str, /, **inputs: ArrayLike) -> list[NDArray[Any]]:
        """A graph's outputs, in order. Inputs are converted to its types. Its first run also prepares it."""
        if graph not in self._sessions:
            raise unknown_name("graph", graph, self._sessions)
        return self._sessions[graph](**inputs)


def load_network(path: Path, model: str) -> Network:
    """Open a file of format 3. Any fault is an `InputError` that names it."""
    arrays, metadata = load_arrays(path, model)
    if metadata["format_version"] <= GRAPHLESS_FORMAT:
        raise InputError(
            f"{path} is of format {metadata['format_version']}, which holds no graphs; this needs format 3."
        )
    return Network(arrays, metadata, str(path))


def load_arrays(path: Path, model: str) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """All that a file of any format holds, as it is stored, and its metadata."""
    metadata = read_metadata(path, model)
    with reading(path):
        return load_file(path), metadata


def read_metadata(path: Path, model: str) -> dict[str, Any]:
    """Refuses a file of any other model, or of a format that cannot be read."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {})["flyproof"])
        version, held = metadata["format_version"], metadata["model"]
        newer = version > FORMAT_VERSION
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: not a Flyproof weight file, or one that is cut short ({error})") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a Flyproof weight file (it names no model and format)") from error
    if newer:
        raise InputError(f"{path}: written by a newer Flyproof (format {version}); upgrade.")
    if held != model:
        raise InputError(f"{path} holds {held} weights, not {model} weights.")
    return metadata


def weights_hash(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
