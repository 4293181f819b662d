"""Buying one reply from a chat API, through whatever rate limits and outages it has."""

import logging
import math
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from flyproof.agents.agent import AgentUnavailableError
from flyproof.agents.metering import HaltedError, Ledger, Reply
from flyproof.agents.secrets import Secrets
from flyproof.agents.vlm.settings import USUAL_KEY, ChatSettings

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 30.0  # s between tries, doubling
MAX_COMPLAINT = 300  # characters kept of a server's own error

_log = logging.getLogger("flyproof")


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(BaseModel):
    """The `openai` package checks nothing of a reply, and a gateway may send an error with status 200."""

    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None


class _OutageError(Exception):
    """The same request may succeed later."""

    def __init__(self, reason: str, pause: float = 0.0, *, reached: bool = True) -> None:
        super().__init__(reason)
        self.pause, self.reached = pause, reached  # s that the server asked for, and whether there was a server


class Chat:
    """One model at one server."""

    def __init__(self, settings: ChatSettings) -> None:
        self._settings, key = settings, settings.key()
        self.secrets = Secrets({"key": key})
        self._refused: set[str] = set()  # optional fields of a request that this server does not take
        # A redirect would send the pictures elsewhere, and a proxy cannot reach this machine's own servers.
        transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not settings.is_local)
        self._client = openai.OpenAI(
            base_url=settings.base_url, api_key=key or "none", max_retries=0, http_client=transport
        )

    def buy(self, messages: list[dict[str, Any]], fields: Mapping[str, Any], ledger: Ledger, timeout: float) -> Reply:
        """Raises `HaltedError` if there is no budget, or the server is gone for longer than there is patience."""
        settings, began, pause = self._settings, time.monotonic(), FIRST_PAUSE
        while True:
            try:
                return self._charged(messages, fields, ledger, timeout)
            except _OutageError as outage:
                with ledger.account() as account:
                    limit = settings.patience if outage.reached or account.calls else settings.wait
                waiting = max(outage.pause, pause * random.uniform(0.75, 1.25))  # so that workers fall out of step
                if time.monotonic() + waiting > began + limit:
                    raise HaltedError(f"{settings.agent} {outage}, and was given {limit:g} s") from None
                if pause == FIRST_PAUSE:
                    _log.warning("%s %s. Trying again for up to %g s.", settings.agent, outage, limit)
                time.sleep(waiting)
                pause = min(2 * pause, LONGEST_PAUSE)

    def _charged(
        self, messages: list[dict[str, Any]], fields: Mapping[str, Any], ledger: Ledger, timeout: float
    ) -> Reply:
        """A call is counted before it is made, so that workers cannot overrun the budget between them."""
        calls, tokens = self._settings.budget_calls, self._settings.budget_tokens
        with ledger.account() as account:
            if calls is not None and account.calls >= calls:
                raise HaltedError(f"budget_calls={calls} is spent")
            if tokens is not None and account.prompt_tokens + account.reply_tokens >= tokens:
                raise HaltedError(f"budget_tokens={tokens} is spent")
            account.calls += 1
        try:
            reply = self._request(messages, fields, timeout)
        except (_OutageError, AgentUnavailableError):
            with ledger.account() as account:
                account.calls -= 1
            raise
        with ledger.account() as account:
            account.prompt_tokens += reply.prompt_tokens
            account.reply_tokens += reply.reply_tokens
        if tokens is not None and not reply.prompt_tokens:
            raise HaltedError(f"{self._settings.agent} counts no tokens, so give budget_calls for budget_tokens")
        return reply

    def _request(self, messages: list[Any], fields: Mapping[str, Any], timeout: float) -> Reply:
        kept = {name: value for name, value in fields.items() if name not in self._refused}
        began = time.perf_counter()
        try:
            body = self._client.chat.completions.with_raw_response.create(
                model=self._settings.model, messages=messages, extra_body=kept, timeout=timeout
            ).content
        except openai.APITimeoutError:
            raise _OutageError(f"gave no reply within the --deadline of {timeout:g} s") from None
        except openai.APIConnectionError as error:
            raise _OutageError(f"is not answering ({self._brief(error.__cause__ or error)})", reached=False) from None
        except openai.APIStatusError as error:
            said = str(error.body or "")
            named = [name for name in kept if name in said or (name == "response_format" and "schema" in said)]
            if error.status_code not in (400, 422) or not named:
                raise self._fault(error) from None
            _log.warning("%s does not take %s, so it is left out.", self._settings.agent, named[0])
            self._refused.add(named[0])
            return self._request(messages, fields, timeout)
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            raise _OutageError(
                f"sent no chat reply ({self._brief(body.decode(errors='replace'))})", reached=False
            ) from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        if choice.finish_reason == "error":
            raise _OutageError("failed in the middle of its reply")
        return Reply(
            text=self.secrets.hide(choice.message.content or choice.message.refusal or ""),
            model=self.secrets.hide(completion.model or ""),
            prompt_tokens=usage.prompt_tokens,
            reply_tokens=usage.completion_tokens,
            seconds=round(time.perf_counter() - began, 4),
            cut_short=choice.finish_reason == "length",
        )

    def _fault(self, error: openai.APIStatusError) -> Exception:
        """None of these is the model's doing."""
        status, address = error.status_code, self._settings.agent
        message = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = f"HTTP {status}: {self._brief(message or 'no reason')}"
        if status == 401:
            return HaltedError(f"{address} wants another key, in ${USUAL_KEY} or the variable of token_env ({said})")
        if status == 402 or error.code == "insufficient_quota":
            return HaltedError(f"the account at {address} has no credit left ({said})")
        if status in (408, 409, 429) or status >= 500:
            pause = 0.0
            with suppress(ValueError):  # it may be a date
                pause = float(error.response.headers.get("retry-after", 0))
            doing = "is limiting the rate" if status == 429 else "is failing"
            return _OutageError(f"{doing} ({said})", pause if math.isfinite(pause) else 0.0)
        return AgentUnavailableError(f"{address} refused the request ({said})")

    def _brief(self, said: object) -> str:
        return " ".join(self.secrets.hide(str(said)).split())[:MAX_COMPLAINT]
