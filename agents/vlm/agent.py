"""See, point, fly: the model marks a point in the image and a distance, and the camera's intrinsics do the rest."""

import hashlib
import json
import tempfile
from functools import partial
from pathlib import Path

from flyproof.agents.agent import AgentCard, AgentUnavailableError
from flyproof.agents.metering import Exchange, HaltedError, Ledger, MeteredAgent, Reply
from flyproof.agents.plans import Plan
from flyproof.agents.provenance import Provenance
from flyproof.agents.vlm.actions import SHORTEST, UnreadableError, answer_schema, plan_of, read_action
from flyproof.agents.vlm.chat import Chat
from flyproof.agents.vlm.prompt import Message, load_prompt
from flyproof.agents.vlm.settings import ChatSettings
from flyproof.core.hashing import digest
from flyproof.envs.observation import Observation

TRIES = 2  # for a reply that can be read


class VlmAgent(MeteredAgent):
    """It hovers while the model thinks, flies the whole answer, and asks again."""

    def __init__(self, settings: ChatSettings) -> None:
        self._settings, self._prompt, self._chat = settings, load_prompt(settings.prompt), Chat(settings)
        self._fields = ({"response_format": answer_schema()} if self._prompt.constrained else {}) | self._prompt.request
        self._scratch = tempfile.TemporaryDirectory(prefix="flyproof-", ignore_cleanup_errors=True)
        self.ledger, self.timeout = Ledger.open(Path(self._scratch.name)), 60.0
        Provenance(self._chat.secrets).attach(self)
        self.card = AgentCard(
            image_size=self._prompt.image_size,
            rate=1 / SHORTEST,
            executor="blocking",
            description="A vision-language model that points in the image.",
            weights=settings.model,
            label=settings.label or settings.model,
            training=settings.training or "zero-shot",
            details={"protocol": "openai", "model": settings.model, "prompt": digest(self._prompt)},
        )
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.exchanges = []
        self._earlier: list[tuple[Message, Message]] = []

    def act(self, observation: Observation) -> Plan:
        chat = self._prompt.messages(observation, self._earlier)
        question, self.took = chat[-1], 0.0
        for _ in range(TRIES):
            reply = self._reply(chat)
            self.took += reply.seconds
            texts = tuple((message.role, message.text) for message in chat)
            exchange, said = partial(Exchange, observation.time, question.image, texts, reply), reply.text
            try:
                action = read_action(said, self._prompt)
            except UnreadableError as error:
                fault = "it was cut short at max_tokens" if reply.cut_short else str(error)
                self.exchanges.append(exchange(fault=fault))
                # Some servers refuse an empty message.
                chat += [Message("assistant", said.strip() or "(nothing)"), self._prompt.complaint(fault)]
            else:
                self.exchanges.append(exchange(action.point))
                self._earlier.append((question, Message("assistant", said.rpartition("</think>")[2].strip())))
                return plan_of(action, observation, self._prompt)
        raise UnreadableError(f"the model's reply could not be read, twice: {fault}")

    def _reply(self, chat: list[Message]) -> Reply:
        settings, messages = self._settings, [message.encode() for message in chat]
        request = [settings.base_url, settings.model, settings.label, self.rehearsing, messages, self._fields]
        key = hashlib.sha256(json.dumps(request, sort_keys=True, default=str).encode()).hexdigest()[:32]
        try:
            return self.ledger.reply(
                key, partial(self._chat.buy, messages, self._fields, self.ledger, self.timeout), settings.cache
            )
        except AgentUnavailableError:
            raise
        except OSError as error:  # a full disk is not the model's failure
            raise HaltedError(f"its replies cannot be kept: {error}") from error
