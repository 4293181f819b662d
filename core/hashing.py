"""Hashing settings, for fingerprints."""

import hashlib
import json
from collections.abc import Mapping

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def digest(*settings: object) -> str:
    """A short hash that ignores the order of keys, and is the same on every machine.

    A model's fields count only where they differ from their defaults, so a field that a later release adds changes
    no hash. Changing a default is therefore a change of behaviour, which needs a version to be raised.
    """
    plain = [
        one.model_dump(mode="json", exclude_defaults=True) if isinstance(one, BaseModel) else one for one in settings
    ]
    return hashlib.sha256(json.dumps(to_jsonable_python(plain), sort_keys=True).encode()).hexdigest()[:16]


def changed_file(these: Mapping[str, str], those: Mapping[str, str]) -> str | None:
    """The name of a file that both lists of hashes hold, with other contents."""
    return next((name for name in these if those.get(name, these[name]) != these[name]), None)
