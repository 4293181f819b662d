"""What DreamFly's policy and LiteStop learn from whole flights."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.dreamfly.frames import MOST_STAGES
from flyproof.agents.dreamfly.moves import STEPS, STOP
from flyproof.training.dreamfly.network import MASK, DreamFlyNetwork, MaskedDecoder
from flyproof.training.dreamfly.teacher import AFTER_THE_END
from flyproof.training.shards import Indices, Shards
from flyproof.training.trainer import Losses, tensors_of

FLIGHTS = 16  # in a batch
DISCOUNT = 0.7  # of each later move of a chunk
REVEALED = 0.25  # the share of chunks with some moves given, as in every pass of unmasking but the first
STOP_WEIGHT = 4.0
STOP_BATCH = 1024


class PolicyTraining:
    def __init__(self, network: DreamFlyNetwork, frames: Shards) -> None:
        self._network, self._frames = network, frames
        starts = np.flatnonzero(frames.column("first"))
        spans = np.column_stack([starts, np.append(starts[1:], len(frames))])
        self._spans = spans[np.argsort(spans[:, 1] - spans[:, 0], kind="stable")]

    def policy_losses(self, rng: np.random.Generator) -> dict[str, Tensor]:
        # Flights of much the same length go together, since the memory runs as long as the longest.
        count = len(self._spans)
        chosen = (rng.integers(count) + rng.integers(count // 4 + 1, size=FLIGHTS)) % count
        (condition, batch), decoder = self._conditions(chosen), self._network.decoder
        chunks = batch["chunk"][:, : self._network.design.chunk].long()
        losses = {"tilt": 2 * functional.l1_loss(self._network.tilt(condition)[:, 0].float(), batch["tilt"])}
        losses |= _aid_losses(self._network.aids(condition).float(), batch)
        if not isinstance(decoder, MaskedDecoder):
            actions = torch.tensor(np.column_stack([4 * STEPS, 2.0 * (np.arange(STOP + 1) == STOP)])).to(batch["tilt"])
            return losses | {"chunk": decoder.loss(condition, actions[chunks.where(chunks >= 0, STOP)].flatten(1))}
        given = (torch.rand(chunks.shape) < 0.5) & (torch.rand(len(chunks), 1) < REVEALED)
        given = given.to(chunks.device) & (chunks != AFTER_THE_END)
        logits = decoder(condition, chunks.where(given, MASK))
        errors = functional.cross_entropy(logits.transpose(1, 2), chunks, ignore_index=AFTER_THE_END, reduction="none")
        weights = DISCOUNT ** torch.arange(chunks.shape[1], device=chunks.device) * (~given & (chunks != AFTER_THE_END))
        right = (logits[:, 0].argmax(-1) == chunks[:, 0])[~given[:, 0]]
        return losses | {"chunk": (errors * weights).sum() / weights.sum(), "_first_right": right.float().mean()}

    def stop_losses(self) -> Losses:
        """For LiteStop, on the policy as it now stands."""
        decoder = self._network.decoder
        assert isinstance(decoder, MaskedDecoder)
        with torch.no_grad():
            groups = np.array_split(np.arange(len(self._spans)), len(self._spans) // 64 + 1)
            found = [(decoder(condition), batch["chunk"][:, 0]) for condition, batch in map(self._conditions, groups)]
        logits, firsts = (torch.cat(parts) for parts in zip(*found, strict=True))
        stops = (firsts == STOP).float()

        def losses(rng: np.random.Generator) -> dict[str, Tensor]:
            chosen, weight = rng.integers(len(stops), size=STOP_BATCH), torch.tensor(STOP_WEIGHT).to(stops)
            said = decoder.stop_logit(logits[chosen])
            return {"stop": functional.binary_cross_entropy_with_logits(said, stops[chosen], pos_weight=weight)}

        return losses

    def _conditions(self, flights: Indices) -> tuple[Tensor, dict[str, Tensor]]:
        """For every frame of these flights, in order."""
        network, spans = self._network, self._spans[flights]
        batch = tensors_of(self._frames.take(np.concatenate([np.arange(*span) for span in spans])), network)
        frames = network.frames(batch["prompts"].float(), batch["things"].float(), batch["ego_motion"])
        lengths = torch.tensor(spans[:, 1] - spans[:, 0])
        read = network.remember(nn.utils.rnn.pad_sequence(list(frames.split(lengths.tolist())), batch_first=True))[0]
        return network.conditions(frames, read[torch.arange(read.shape[1]) < lengths[:, None]]), batch


def _aid_losses(aids: Tensor, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """A move says little of why it was made, so the memory is also taught what to hold."""
    stage, swept, targets = aids.split([MOST_STAGES, 1, 2 * MOST_STAGES], dim=-1)
    places = batch["targets"] / (1 + batch["targets"].norm(dim=-1, keepdim=True) / 6) / 2
    return {
        "stage": 0.5 * functional.cross_entropy(stage, batch["stage"].long()),
        "swept": _known_error(swept[:, 0], batch["swept"]),
        "targets": 2 * _known_error(targets, places.flatten(1)),
    }


def _known_error(found: Tensor, wanted: Tensor) -> Tensor:
    return ((found - wanted.nan_to_num()).abs() * wanted.isfinite()).mean()
