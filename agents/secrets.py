"""Keeping an agent's keys and passwords out of the text that it hands back, which a run stores."""

import base64
import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote

FRAGMENT = 8  # characters of a secret that are hidden wherever they occur, since messages cut long values short
SHORTEST_SECRET = 4  # characters; hiding less would garble every message
SHORTEST_OPTION = 6

_SECRET_NAME = re.compile(
    r"(key|token|secret|passw(or)?d|passphrase|credential)s?([^a-z]|$)|(^|[^a-z])"
    r"(auth|authorization|bearer|cookie|pass|pwd?|pin|sig|signature)([^a-z]|$)",
    re.IGNORECASE,
)
_RANDOM_WORD = re.compile(r"(?=[\w+=-]*\d)(?=[\w+=-]*[A-Za-z])[\w+=-]{12,}")
_URL_LOGIN = re.compile(r"://([^/\s]+)@")
_URL_VALUE = re.compile(r"[?&;]([\w-]+)=([^&;#\s]+)")


class Secrets:
    """Those among an agent's options and the environment's variables. Each is replaced by its name in brackets."""

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        self._secret: dict[str, str] = {}  # each piece of text to hide, with the name to show for it
        self._other: dict[str, str] = {}
        for name, value in os.environ.items():
            if _SECRET_NAME.search(name) and len(value) >= 12 and not is_file_name(value):
                self._add(name, value)
        for name, value in leaves(options or {}):
            text = str(value)
            if isinstance(value, bool | os.PathLike | None) or is_file_name(text):
                continue
            if isinstance(value, int | float) and len(text) < SHORTEST_OPTION:  # such as `max_tokens`
                continue
            for secret in _secrets_in(name, text):
                self._add(name, secret)
            if isinstance(value, str) and len(value) >= SHORTEST_OPTION:
                self._other |= dict.fromkeys(_spellings(value), name)

    def hide(self, text: str) -> str:
        """Without what is a secret by its name or its look."""
        return _replaced(text, self._secret)

    def hide_in_error(self, text: str) -> str:
        """Without any other option's value either: an exception may quote a secret that nothing marks as one."""
        return _replaced(text, self._other | self._secret)

    def hide_within(self, value: Any) -> Any:
        """`hide`, on every string in plain data."""
        if isinstance(value, Mapping):
            return {self.hide_within(key): self.hide_within(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.hide_within(each) for each in value]
        return self.hide(value) if isinstance(value, str) else value

    def _add(self, name: str, secret: str) -> None:
        if len(secret) < SHORTEST_SECRET:
            return
        in_words = re.fullmatch(r"[a-z\W_]+", secret)  # as an `image_key` is, whose pieces turn up everywhere
        for text in _spellings(secret):
            pieces = (text[start : start + FRAGMENT] for start in range(max(1, len(text) - FRAGMENT + 1)))
            self._secret |= dict.fromkeys([text] if in_words else pieces, name)


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each single value in nested options, with a name such as `headers.Authorization`."""
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from leaves(each, f"{name}.{key}" if name else str(key))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from leaves(each, name)
    else:
        yield name, value


def is_file_name(text: str) -> bool:
    return os.path.exists(text)  # noqa: PTH110 - Path.exists raises on a name that is too long


def _secrets_in(name: str, text: str) -> Iterator[str]:
    if _SECRET_NAME.search(name):
        yield text.strip()
        yield from text.split()[-1:]  # of "Bearer abc"
    yield from _RANDOM_WORD.findall(text)
    for login in _URL_LOGIN.findall(text):
        yield from (login, unquote(login), login.rpartition(":")[2], unquote(login.rpartition(":")[2]))
    for key, value in _URL_VALUE.findall(text):
        if _SECRET_NAME.search(key):
            yield from (value, unquote(value))


def _spellings(text: str) -> list[str]:
    """As itself, and as a URL, `repr`, JSON or an HTTP header would hold it."""
    raw = text.encode(errors="replace")
    escaped = [repr(text)[1:-1], repr(raw)[2:-1], json.dumps(text)[1:-1]]
    return [text, quote(raw), quote_plus(raw), *escaped, base64.b64encode(raw).decode().rstrip("=")]


def _replaced(text: str, names: Mapping[str, str]) -> str:
    """Pieces that overlap or touch become one bracket."""
    owners: list[str | None] = [None] * len(text)
    for piece, name in names.items():
        start = text.find(piece)
        while start >= 0:
            owners[start : start + len(piece)] = [name] * len(piece)
            start = text.find(piece, start + 1)
    runs = itertools.groupby(zip(owners, text, strict=True), lambda pair: pair[0])
    return "".join("".join(letter for _, letter in run) if name is None else f"[{name}]" for name, run in runs)
