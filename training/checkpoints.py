"""Files of torch tensors, as they are, with JSON metadata. Nothing is ever pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save
from torch import Tensor

from flyproof.agents.weights import GRAPHLESS_FORMAT, read_metadata
from flyproof.core.storage import write_file


def save_tensors(path: Path, tensors: Mapping[str, Tensor], model: str, metadata: Mapping[str, Any]) -> None:
    """Replace the file in one step, so that an interrupted save leaves the last one whole."""
    header = {"flyproof": json.dumps({"format_version": GRAPHLESS_FORMAT, "model": model, **metadata})}
    # Copied, since safetensors refuses tied weights.
    copies = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    write_file(path, save(copies, header))


def load_tensors(path: Path, model: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the metadata. Refuses a file of any other model."""
    metadata = read_metadata(path, model)
    return load_file(path), metadata
