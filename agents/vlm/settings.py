"""Which model is asked, and where, from a URL or an agent file."""

import ipaddress
import os
from pathlib import Path
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from flyproof.agents.files import AgentFile
from flyproof.agents.remote.settings import read_token, url_options

USUAL_KEY = "OPENAI_API_KEY"


class ChatSettings(AgentFile):
    """Only `model` and `prompt` can change a flight."""

    model: str = Field(default="", max_length=200)
    prompt: Path | None = None
    cache: Path | None = None  # a folder of replies that runs share
    budget_calls: NonNegativeInt | None = None  # for one command, as the next is
    budget_tokens: NonNegativeInt | None = None
    token_env: str | None = None
    tls: bool | None = None  # None: only on port 443, which is the default for another machine
    wait: float = Field(default=15.0, ge=0)  # s for a server that has yet to be reached
    patience: float = Field(default=600.0, ge=0)  # s for one rate limit or outage
    episodes_at_once: PositiveInt = 4

    @model_validator(mode="before")
    @classmethod
    def _take_query(cls, given: Any) -> Any:
        """An agent file may hold the whole URL."""
        if not isinstance(given, dict) or not isinstance(url := given.get("agent"), str):
            return given
        return url_options(url, cls.model_fields.keys() - {"agent"}) | given | {"agent": url.partition("?")[0]}

    @field_validator("agent")
    @classmethod
    def _is_url(cls, url: str) -> str:
        _split(url)
        return url

    @model_validator(mode="after")
    def _names_a_model(self) -> Self:
        if not self.model.strip():
            raise ValueError("name the model, as in openai://localhost:8000?model=NAME")
        return self

    @property
    def is_local(self) -> bool:
        """Whether the server is on this machine."""
        host = _split(self.agent).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified

    @property
    def base_url(self) -> str:
        """What /chat/completions is added to."""
        parts = _split(self.agent)
        port = parts.port or (80 if self.is_local else 443)
        secure = port == 443 if self.tls is None else self.tls
        return f"{'https' if secure else 'http'}://{parts.netloc}{parts.path.rstrip('/') or '/v1'}"

    def key(self) -> str | None:
        """The usual variable's key never crosses a network in the clear, unless `token_env` names it."""
        is_safe = self.is_local or self.base_url.startswith("https:")
        usual = USUAL_KEY if is_safe and os.environ.get(USUAL_KEY, "").strip() else None
        return read_token(self.token_env or usual)

    def from_folder(self, folder: Path) -> Self:
        """With its paths made absolute."""
        paths = {"prompt": self.prompt, "cache": self.cache}
        return self.model_copy(
            update={name: (folder / path.expanduser()).absolute() for name, path in paths.items() if path}
        )


def _split(url: str) -> SplitResult:
    """No message repeats the URL: it may hold a key, by mistake."""
    if "@" in url:
        raise ValueError("a server's URL is written into the run, so it may hold no password: use token_env")
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname and parts.hostname.encode("idna")) and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or "," in parts.netloc or parts.fragment or "//" in parts.path or " " in url:
        raise ValueError("the address is openai://HOST:PORT or openai://HOST/PATH, with one host and no http://")
    return parts
