import base64
from urllib.parse import quote

import pytest

from flyproof.agents.secrets import Secrets

KEY = "p@ss/w0rd+9f8e7d6c"


@pytest.mark.parametrize(
    ("options", "text", "shown"),
    [
        ({"password": KEY}, f"?p={quote(KEY, safe='')}&a=1", "?p=[password]&a=1"),
        ({"password": KEY}, f"Basic {base64.b64encode(KEY.encode()).decode()}", "Basic [password]"),
        ({"apiKey": KEY}, f"bad key {KEY[:10]}...", "bad key [apiKey]..."),
        ({"token": "two\nlines"}, repr("two\nlines"), "'[token]'"),
        ({"pin": 739104}, "PIN 739104 refused", "PIN [pin] refused"),
        ({"headers": {"Authorization": "Bearer abcd"}}, "got abcd", "got [headers.Authorization]"),
        ({"url": "https://me:swordfish@host/v1?sig=abcdef"}, "swordfish, abcdef at host", "[url], [url] at host"),
        ({"provider": "hf_AbCdEf0123456789"}, "as hf_AbCdEf0123456789", "as [provider]"),
        ({"mode": "cautious", "max_tokens": 1000}, "cautious, 1000 left", "cautious, 1000 left"),
    ],
)
def test_a_secret_is_hidden_however_it_is_spelt_and_nothing_else_is(options, text, shown):
    assert Secrets(options).hide(text) == shown


def test_an_error_hides_every_option_but_the_name_of_a_file():
    secrets = Secrets({"phrase": "open sesame", "weights": __file__})
    assert secrets.hide_in_error(f"open sesame in {__file__}") == f"[phrase] in {__file__}"


def test_a_key_from_the_environment_is_hidden(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    assert Secrets().hide(f"sent {KEY}") == "sent [LLM_API_KEY]"
