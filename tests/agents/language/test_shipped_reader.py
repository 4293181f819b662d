"""The shipped reader, as a policy uses it."""

import math
import random
import subprocess
import sys

import pytest

from flyproof.agents.language import reader as reader_module
from flyproof.agents.language.intent import Intent, Referent
from flyproof.agents.language.reader import SHIPPED, Reader
from flyproof.core.errors import InputError


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.mark.parametrize(
    ("words", "intents"),
    [
        ("Circle the blue drum", [Intent("circle", Referent("drum", "blue"))]),
        ("go forward 3.5 m", [Intent("move", direction="forward", distance=3.5)]),
        ("Stay where you are", [Intent("hold")]),
        ("turn around", [Intent("turn", angle=math.pi)]),
        ("fly 2 the gren cone, stay under 2m", [Intent("go_to", Referent("cone", "green"), ceiling=2)]),
        (
            "climb 1 m, turn left, then land",
            [Intent("move", direction="up", distance=1), Intent("turn", direction="left"), Intent("land")],
        ),
    ],
)
def test_it_reads(reader, words, intents):
    assert reader.read(words) == intents


@pytest.mark.parametrize(
    "words",
    [
        *(
            "",
            " \n",
            "?!",
            "\N{HELICOPTER}",
            "飞到蓝色的桶",
            "make me a coffee",
            "go to the giraffe",
            "crash into the worker",
        ),
        pytest.param("go to the red drum" + " please" * 200, id="many tokens"),
        pytest.param("x" * 1_000_000, id="many characters"),
        pytest.param("go up 1 m, then " * 9 + "land", id="many stages"),
        pytest.param("go forward " + "9" * 400 + " m", id="infinite"),
    ],
)
def test_it_declines(reader, words):
    assert reader.read(words) == [Intent("decline")]


def test_no_text_makes_it_fail(reader):
    parts = (
        "0 1 07 2nd 0th 1/2 1,2,3 .5 1e9 half a and point hundred m ft in s ° / - , . ' \" shelf bay to laps ² ٣ é \0"
    )
    words, rng = [*parts.split(), "go", "scan", "circle", "drum", "\ud800", "9" * 330 + "th"], random.Random(0)
    for _ in range(200):
        text = "".join(rng.choice(words) + rng.choice(("", " ", " ")) for _ in range(rng.randint(1, 12)))
        assert 1 <= len(reader.read(text)) <= 8


def test_a_file_for_another_vocabulary_is_refused(monkeypatch):
    monkeypatch.setattr(reader_module, "TABLES", "[]")
    with pytest.raises(InputError, match="train it again"):
        Reader()


def test_it_is_small_and_needs_no_torch():
    assert SHIPPED.stat().st_size <= 26e6
    code = "import sys, flyproof.agents.language.reader as r; r.Reader().read('land'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
