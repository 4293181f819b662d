"""A file's weights, joined to the graphs that fit every size of them."""

from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, NDArray

from flyproof import assets
from flyproof.agents.agent import AgentCard
from flyproof.agents.graphs import Session
from flyproof.agents.weights import WORD_VECTORS, load_arrays, read_metadata, weights_hash

GRAPHS = Path(assets.__file__).parent / "format-2"
Array = NDArray[Any]


class StoredNetwork:
    def __init__(self, path: Path, model: str) -> None:
        self.path, self.metadata = path, read_metadata(path, model)
        self.first_format = self.metadata["format_version"] == 1
        self._sessions: dict[tuple[str, str], Session] = {}

    def card(self, original: str, image_size: int, **fields: Any) -> AgentCard:
        return AgentCard(
            image_size=(image_size, image_size),
            trained_for=tuple(self.metadata["scenarios"]),
            description=f"A small re-implementation of {original}, trained in Flyproof's simulator. "
            "Its scores are not the paper's.",
            weights=weights_hash(self.path, WORD_VECTORS),
            **fields,
        )

    @cached_property
    def weights(self) -> dict[str, Array]:
        arrays, _ = load_arrays(self.path, self.metadata["model"])
        return {_format_2_name(name): array for name, array in arrays.items()}

    def run(self, graph: str, module: str, /, **inputs: ArrayLike) -> list[Array]:
        """Run a graph with the weights whose names begin with `module`. Most inputs lead with a batch axis of one."""
        if (graph, module) not in self._sessions:
            prefix = f"{module}."
            own = {name.removeprefix(prefix): each for name, each in self.weights.items() if name.startswith(prefix)}
            self._sessions[graph, module] = Session(
                (GRAPHS / f"{graph}.onnx").read_bytes(), own, f"{self.path}: {module}"
            )
        return self._sessions[graph, module](**inputs)


def _format_2_name(name: str) -> str:
    """Format 1 kept the text encoder, the encoder and the video model together under `world`."""
    if not name.startswith("world."):
        return name
    inner = name.removeprefix("world.")
    if inner.startswith("text."):
        return "perception.reader.clause" + inner.removeprefix("text")
    return f"video.{inner}" if "video_" in inner else f"perception.encoder.{inner}"
