"""Teaching the encoder what it sees, with simulator truth as the target."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.networks.encoder import Seen
from flyproof.agents.networks.perception import Perception
from flyproof.agents.situation import END, ESTIMATE_WIDTH, IN_VIEW, SIGHTING, TILT, Recall, situation, unaided
from flyproof.core.frames import Floats
from flyproof.training.corpus import Corpus
from flyproof.training.meanings import TRAITS
from flyproof.training.samples import COLOR_NAMES, KINDS

# About the error of an estimate made in a hall that the encoder was not trained on.
ESTIMATE_ERROR = np.array([0.04, 0.02, 0.08, 0.0, 0.3, 0.3, 0.1, 0.2])
FORGOTTEN = 0.2  # the share of frames given no recall, so that the words keep their meaning in all
Indices = NDArray[np.int64]
Batch = dict[str, Tensor]


class Feeder:
    """Shows a corpus to the encoder. The words are given as what they mean; the reader learns that apart."""

    def __init__(self, perception: Perception, corpus: Corpus) -> None:
        self.perception, self.corpus = perception, corpus
        self._choices = perception.reader.choices(corpus.meanings)
        self._odometry, self._origins = corpus.column("odometry"), corpus.column("origin")

    def shares(self, by_task: Mapping[str, float]) -> Floats:
        """A weight for each sample: 1, unless its task is given another."""
        return np.array([by_task.get(meaning["task"], 1.0) for meaning in self.corpus.meanings])[self.corpus.meaning_of]

    def situations(self, indices: Indices, estimates: Floats, errors: Floats, recalls: Sequence[bool]) -> Floats:
        """With what is recalled from `estimates`, one for each sample of the corpus, plus `errors` (2, B, width)."""
        rows = []
        for index, glimpse_error, first_error, recalled in zip(indices, *errors, recalls, strict=True):
            first, glimpse, recall = self.corpus.first[index], self.corpus.glimpse[index], Recall()
            if recalled and glimpse != first:
                recall = Recall.from_glimpse(estimates[glimpse] + glimpse_error, self._origins[index])
            if recalled and first != index:
                recall = recall.with_first(estimates[first] + first_error)
            *position, yaw, path_length, tilt = self._odometry[index].tolist()
            rows.append(situation(np.array(position), yaw, path_length, tilt, recall))
        return np.array(rows)

    def see(self, indices: Indices, situations: Floats) -> tuple[Seen, Batch]:
        """The batch holds the samples' columns, and `situation`."""
        samples, device = self.corpus.take(indices), self.perception.meanings.weight.device
        names = (name for name in samples.dtype.names or () if name != "meaning")
        batch = {name: torch.from_numpy(samples[name].copy()).to(device) for name in names}
        batch["situation"] = torch.tensor(situations, dtype=torch.float32, device=device)
        text = self.perception.text(self._choices[self.corpus.meaning_of[indices]])
        return self.perception.encoder(batch["image"], text, batch["situation"]), batch


class Draws:
    """Draws samples in proportion to their weights."""

    def __init__(self, weights: Floats) -> None:
        self._cumulative = np.cumsum(weights) / weights.sum()

    def __call__(self, rng: np.random.Generator, count: int) -> Indices:
        return np.searchsorted(self._cumulative[:-1], rng.random(count), side="right")


class Grounding(nn.Module):
    """The encoder's own losses. Its heads for each cell's kind and colours are dropped afterwards."""

    def __init__(self, feeder: Feeder, recalls: bool) -> None:
        """Without `recalls` every frame is seen on its own."""
        super().__init__()
        perception, self._feeder, self._recalls = feeder.perception, feeder, recalls
        self.encoder, self.meanings = perception.encoder, perception.meanings
        self._traits = [1 + at for at, trait in enumerate(TRAITS) if trait in perception.reader.vocabulary]
        self.cell_head = nn.Linear(perception.widths.grid, len(KINDS) + len(self._traits) * len(COLOR_NAMES))
        self._truth = feeder.corpus.column("estimate")

    def forward(self, indices: Indices, rng: np.random.Generator) -> tuple[dict[str, Tensor], Seen, Batch]:
        # The encoder's own first estimates do not exist yet: the truth stands in, with errors like theirs.
        sizes = ESTIMATE_ERROR * rng.uniform(0.3, 2.0, (len(indices), 1))
        errors = rng.normal(size=(2, len(indices), ESTIMATE_WIDTH)) * sizes
        recalled = list(rng.random(len(indices)) > FORGOTTEN)
        situations = self._feeder.situations(indices, self._truth, errors, recalled)
        if not self._recalls:
            situations = np.array([unaided(tilt) for tilt in situations[:, TILT]])
        seen, batch = self._feeder.see(indices, situations)

        pixels, visible = batch["target_pixels"].float(), batch["estimate"][:, IN_VIEW] > 0
        wanted = functional.normalize(pixels[visible].sqrt(), p=1, dim=1)
        error = (seen.estimate - batch["estimate"]).abs()
        traits = batch["traits"].flatten(0, 1).long()
        named = traits[:, 0] > 0
        # Most cells show nothing that can be named, and a tenth of those is plenty.
        cells = named | (torch.rand(len(named), device=named.device) < 0.1)
        kinds, colors = self.cell_head(seen.grid.flatten(0, 2)[cells]).float().tensor_split([len(KINDS)], dim=-1)
        colors = colors.unflatten(1, (-1, len(COLOR_NAMES))).transpose(1, 2)
        is_target = (pixels.flatten() > 0)[cells].float()
        found = pixels.gather(1, seen.heat.argmax(1, keepdim=True))[:, 0] > 0
        shown = visible.sum().clamp(min=1)
        losses = {
            "heat": functional.kl_div(seen.heat[visible].log_softmax(-1), wanted, reduction="sum") / shown,
            "is_target": 2 * functional.binary_cross_entropy_with_logits(seen.heat.flatten()[cells], is_target),
            "sighting": 2 * error[visible, SIGHTING].sum() / shown,
            "in_view": functional.binary_cross_entropy_with_logits(seen.estimate[:, IN_VIEW], visible.float()),
            # Logarithmic, since some ends, such as that of a search, cannot be known from one frame.
            "end": 2 * (3 * error[:, END]).log1p().mean(),
            "kind": functional.cross_entropy(kinds, traits[cells, 0]),
            "colors": functional.cross_entropy(colors, traits[cells][:, self._traits], reduction="sum")
            / len(kinds)
            / 2,
            "_found_at_start": found[visible & (batch["since_first"] == 0)].float().mean(),
        }
        return losses, seen, batch
