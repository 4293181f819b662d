"""The recipe behind the shipped `dreamfly`: clone the teacher, correct the learner's own flights, then fit LiteStop."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from flyproof.agents.diffwam.agent import SHIPPED
from flyproof.agents.dreamfly.moves import STEPS, STOP
from flyproof.agents.dreamfly.network import DreamFlyNetwork
from flyproof.agents.dreamfly.policy import MASK, DreamFlyDesign, DreamFlyPolicy, MaskedDecoder
from flyproof.agents.networks.perception import Perception
from flyproof.scenarios.scenario import load_scenario
from flyproof.training.dreamfly.flights import Lessons, read_flights, write_flights
from flyproof.training.dreamfly.teacher import AFTER_THE_END
from flyproof.training.long_jobs import Job, claim_folder, run_in_parallel
from flyproof.training.trainer import Losses, best_device, fit

FLIGHTS = 24  # in a batch
DISCOUNT = 0.7  # of each later move of a chunk
REVEALED = 0.25  # the share of chunks with some moves given, as in every pass of unmasking but the first
STOP_WEIGHT = 4.0
STOP_BATCH = 1024
SHARES = {"route": 40, "navigate": 24, "traverse": 16, "land": 14, "orbit": 6}
ABLATIONS: dict[str, dict[str, object]] = {"-no-memory": {"memory": False}, "-one-move": {"chunk": 1}}
Log = Callable[[str], None]


class PolicyTraining:
    def __init__(self, policy: DreamFlyPolicy, flights: Sequence[Lessons]) -> None:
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


class Recipe(Job):
    """The defaults made the shipped weights."""

    encoder: Path | None = None  # the diffwam weights whose frozen reader and encoder it shares; None: the shipped
    scenarios: dict[str, PositiveInt] = Field(default=SHARES, min_length=1)  # flights in one shard
    teacher_shards: PositiveInt = 16
    learner_shards: PositiveInt = 10
    first_steps: PositiveInt = 800  # before the learner flies
    steps: PositiveInt = 1300
    stop_steps: PositiveInt = 250
    design: DreamFlyDesign = DreamFlyDesign()
    ablations: bool = True  # also train it without memory, and with chunks of one move, on the same flights


def train(recipe: Recipe, folder: Path, workers: int | None, log: Log) -> Path:
    """Make whatever `folder` still lacks, and return the finished weight file."""
    names = sorted(load_scenario(name).name for name in recipe.scenarios)  # a misspelt one must not claim the folder
    metadata = {"scenarios": names, "recipe": recipe.model_dump(exclude={"encoder"})}
    perception = Perception.load(recipe.encoder or SHIPPED, "diffwam")
    with claim_folder(folder, recipe):
        learner, learner_path = _untrained(perception, recipe.design), folder / "learner.safetensors"
        learner.save(learner_path, metadata)
        taught = range(recipe.teacher_shards)
        flights = _fly(recipe, learner_path, taught, False, workers, log)
        losses = PolicyTraining(learner.policy, flights).policy_losses
        fit(learner.policy, losses, recipe.first_steps, 3e-3, folder / "first.safetensors", log)
        learner.save(learner_path, metadata)
        flights += _fly(
            recipe, learner_path, range(len(taught), len(taught) + recipe.learner_shards), True, workers, log
        )
        for suffix, changes in {"": {}, **(ABLATIONS if recipe.ablations else {})}.items():
            network = _untrained(perception, recipe.design.model_copy(update=changes))
            training, decoder = PolicyTraining(network.policy, flights), network.policy.decoder
            fit(network.policy, training.policy_losses, recipe.steps, 3e-3, folder / f"policy{suffix}.safetensors", log)
            if isinstance(decoder, MaskedDecoder):
                stops = training.stop_losses()
                fit(decoder.lite_stop, stops, recipe.stop_steps, 3e-3, folder / f"stop{suffix}.safetensors", log)
            network.save(folder / f"dreamfly{suffix}.safetensors", metadata)
    return folder / "dreamfly.safetensors"


def _untrained(perception: Perception, design: DreamFlyDesign) -> DreamFlyNetwork:
    torch.manual_seed(0)
    return DreamFlyNetwork(perception, design).to(best_device())


def _fly(
    recipe: Recipe, weights: Path, shards: range, learner_flies: bool, workers: int | None, log: Log
) -> list[Lessons]:
    paths = {number: weights.with_name(f"flights-{number:04}.npz") for number in shards}
    turns = list(Counter(recipe.scenarios).elements())
    jobs = {
        path.name: partial(write_flights, path, weights, turns, number, learner_flies)
        for number, path in paths.items()
        if not path.exists()
    }
    run_in_parallel(jobs, workers, lambda name: log(f"collected {name}"))
    return [flight for path in paths.values() for flight in read_flights(path)]
