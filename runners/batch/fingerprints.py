"""Hashing resolved settings."""

import hashlib
import json
from collections.abc import Mapping

from pydantic_core import to_jsonable_python


def digest(*settings: object) -> str:
    """A short hash that ignores the order of keys, and is the same on every machine."""
    text = json.dumps(to_jsonable_python(settings), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def changed_file(these: Mapping[str, str], those: Mapping[str, str]) -> str | None:
    """The name of a file that both lists of hashes hold, with other contents."""
    return next((name for name in these if those.get(name, these[name]) != these[name]), None)
