"""What DreamFly's policy and LiteStop are trained to do, on whole flights."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.dreamfly.moves import STEPS, STOP
from flyproof.agents.dreamfly.policy import MASK, MaskedDecoder, Policy
from flyproof.runners.training.dreamfly.flights import Lessons
from flyproof.runners.training.dreamfly.teacher import AFTER_THE_END
from flyproof.runners.training.trainer import Losses

FLIGHTS = 24  # in a batch
DISCOUNT = 0.7  # of each later move of a chunk
REVEALED = 0.25  # the share of chunks with some moves given, as in every pass of unmasking but the first
STOP_WEIGHT = 4.0
STOP_BATCH = 1024


class PolicyTraining:
    def __init__(self, policy: Policy, flights: Sequence[Lessons]) -> None:
        self._policy, device = policy, policy.tilt.weight.device
        self._flights = [{key: torch.from_numpy(each).to(device) for key, each in flight.items()} for flight in flights]

    def policy_losses(self, rng: np.random.Generator) -> dict[str, Tensor]:
        flights = [self._flights[index] for index in rng.integers(len(self._flights), size=FLIGHTS)]
        condition, decoder = self._conditions(flights), self._policy.decoder
        chunks, tilts = (torch.cat([flight[key] for flight in flights]) for key in ("chunks", "tilts"))
        chunks = chunks[:, : self._policy.design.chunk]
        losses = {"tilt": 2 * functional.l1_loss(self._policy.tilt(condition)[:, 0].float(), tilts)}
        if not isinstance(decoder, MaskedDecoder):
            actions = torch.tensor(np.column_stack([4 * STEPS, 2.0 * (np.arange(STOP + 1) == STOP)])).to(tilts)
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
        decoder = self._policy.eval().decoder
        assert isinstance(decoder, MaskedDecoder)
        with torch.no_grad():
            starts = range(0, len(self._flights), FLIGHTS)
            logits = torch.cat([decoder(self._conditions(self._flights[at : at + FLIGHTS])) for at in starts])
        stops = torch.cat([flight["chunks"][:, 0] == STOP for flight in self._flights]).float()

        def losses(rng: np.random.Generator) -> dict[str, Tensor]:
            chosen, weight = rng.integers(len(stops), size=STOP_BATCH), torch.tensor(STOP_WEIGHT).to(stops)
            said = decoder.stop_logit(logits[chosen])
            return {"stop": functional.binary_cross_entropy_with_logits(said, stops[chosen], pos_weight=weight)}

        return losses

    def _conditions(self, flights: Sequence[dict[str, Tensor]]) -> Tensor:
        """For every frame of every flight, in order."""
        policy = self._policy
        frames = [policy.frames(flight["digests"].float(), flight["texts"], flight["felt"]) for flight in flights]
        read = policy.remember(nn.utils.rnn.pad_sequence(frames, batch_first=True))[0]
        lengths = torch.tensor(list(map(len, frames)))
        return policy.conditions(torch.cat(frames), read[torch.arange(read.shape[1]) < lengths[:, None]])
