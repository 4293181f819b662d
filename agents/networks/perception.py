"""The reader and the encoder together: all that a reference policy knows of the words and the picture."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from flyproof.agents.networks.encoder import Encoder, Seen
from flyproof.agents.networks.reader import Meaning, Reader, Vocabulary
from flyproof.agents.situation import unaided
from flyproof.agents.sizes import Widths
from flyproof.agents.weights import load_tensors
from flyproof.core.errors import InputError
from flyproof.core.frames import Floats


class Perception(nn.Module):
    def __init__(self, vocabulary: Vocabulary, widths: Widths, image_size: int) -> None:
        super().__init__()
        self.widths, self.image_size = widths, image_size
        self.reader = Reader(vocabulary, widths)
        self.meanings = nn.Embedding(sum(self.reader.sizes), widths.text)
        nn.init.normal_(self.meanings.weight, std=0.5)
        self.encoder = Encoder(widths, image_size)

    @classmethod
    def of(cls, metadata: dict[str, Any]) -> "Perception":
        """Untrained, in the shape that `metadata` records."""
        return cls(metadata["vocabulary"], Widths(**metadata["widths"]), metadata["image_size"])

    @classmethod
    def load(cls, path: Path, model: str) -> "Perception":
        """That of a finished policy."""
        tensors, metadata = load_tensors(path, model)
        if "vocabulary" not in metadata:
            raise InputError(f"{path} is of format 1, whose encoder no other policy can share.")
        perception = cls.of(metadata)
        perception.load_state_dict({name: tensors[f"perception.{name}"] for name in perception.state_dict()})
        return perception.eval()

    @property
    def metadata(self) -> dict[str, Any]:
        return {"vocabulary": self.reader.vocabulary, "widths": self.widths.model_dump(), "image_size": self.image_size}

    def text(self, choices: Tensor) -> Tensor:
        """(B, text) from `Reader.choices`. A field that is not said adds nothing."""
        choices = choices.to(self.meanings.weight.device)
        offsets = torch.tensor(np.cumsum([0, *self.reader.sizes[:-1]])).to(choices)
        return (self.meanings(choices + offsets) * (choices > 0)[..., None]).sum(1)

    @torch.inference_mode()
    def texts(self, meanings: Sequence[Meaning]) -> Tensor:
        return self.text(self.reader.choices(meanings))

    @torch.inference_mode()
    def digests(self, images: NDArray[np.uint8], tilts: Sequence[float], texts: Tensor) -> Tensor:
        """(frames, texts, width): each frame on its own, with each text."""
        frames = torch.tensor(images, device=texts.device).repeat_interleave(len(texts), 0)
        situations = torch.tensor(np.array([unaided(tilt) for tilt in tilts])).to(texts)
        seen = self.encoder(frames, texts.repeat(len(images), 1), situations.repeat_interleave(len(texts), 0))
        return seen.digest.unflatten(0, (len(images), -1))

    @torch.inference_mode()
    def look(self, image: NDArray[np.uint8], texts: Tensor, situation: Floats) -> Seen:
        """One frame, once with each text."""
        images, situations = torch.tensor(image, device=texts.device), torch.tensor(situation).to(texts)
        return self.encoder(images.expand(len(texts), -1, -1, -1), texts, situations.expand(len(texts), -1))
