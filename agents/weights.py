"""Weight files: safetensors with JSON metadata and a format version. Nothing is ever unpickled."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from flyproof import assets
from flyproof.core.errors import InputError
from flyproof.core.storage import write_file

if TYPE_CHECKING:
    from torch import Tensor, nn

FORMAT_VERSION = 2  # differs from 1 in the network of `diffwam` alone
WEIGHTS = Path(assets.__file__).parent / "weights"
WORD_VECTORS = WEIGHTS / "words.safetensors"


def save_tensors(path: Path, tensors: Mapping[str, "Tensor"], model: str, metadata: Mapping[str, Any]) -> None:
    """Replace the file in one step, so that an interrupted save leaves the last one whole."""
    from safetensors.torch import save

    header = {"flyproof": json.dumps({"format_version": FORMAT_VERSION, "model": model, **metadata})}
    write_file(path, save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, header))


def save_half(path: Path, network: "nn.Module", model: str, metadata: Mapping[str, Any]) -> None:
    """A finished network, in half precision."""
    save_tensors(path, {name: tensor.half() for name, tensor in network.state_dict().items()}, model, metadata)


def read_metadata(path: Path, model: str) -> dict[str, Any]:
    """Refuses a file of any other model. Does not import torch."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {})["flyproof"])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: not a Flyproof weight file ({error})") from error
    if metadata["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer Flyproof (format {metadata['format_version']}); upgrade.")
    if metadata["model"] != model:
        raise InputError(f"{path} holds {metadata['model']} weights, not {model} weights.")
    if (model, metadata["format_version"]) == ("diffwam", 1):
        raise InputError(
            f"{path}: diffwam weights of format 1 are no longer read; use the shipped ones, or train again."
        )
    return metadata


def load_tensors(path: Path, model: str) -> tuple[dict[str, "Tensor"], dict[str, Any]]:
    from safetensors.torch import load_file

    metadata = read_metadata(path, model)
    return load_file(path), metadata


def weights_hash(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
