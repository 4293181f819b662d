"""Quantities are read by rule, and misspellings are mended."""

import math
from string import ascii_lowercase, punctuation

import pytest

from flyproof.agents.language.quantities import NUMBER_WORDS
from flyproof.agents.language.spelling import Speller
from flyproof.agents.language.tokens import FIRST, LAST, UNKNOWN, Tokeniser

LETTERS = [prefix + letter for prefix in ("", "##") for letter in ascii_lowercase]
PIECES = [UNKNOWN, FIRST, LAST, *LETTERS, *punctuation, "lap", "laps", "turn", "and", "the", "red", "shelf", "for"]
tokenise = Tokeniser(PIECES, dict.fromkeys(NUMBER_WORDS, 1))


def quantities(text):
    return [one for one in tokenise(text).quantities.values() if one.dimension != "letter"]


@pytest.mark.parametrize(
    ("text", "value", "dimension"),
    [
        ("3.5 m", 3.5, "length"),
        ("3,5 m", 3.5, "length"),
        (".5m", 0.5, "length"),
        ("1,200 mm", 1.2, "length"),
        ("6 ft", 1.8288, "length"),
        ("5'6\"", 1.6764, "length"),
        ("5 ft 6 in", 1.6764, "length"),
        ("40cm", 0.4, "length"),
        ("1m50", 1.5, "length"),
        ("1½ metres", 1.5, "length"),
        ("two and a half metres", 2.5, "length"),
        ("two-and-a-half meteres", 2.5, "length"),
        ("a metre and a half", 1.5, "length"),
        ("half a metre", 0.5, "length"),
        ("three quarters of a metre", 0.75, "length"),
        ("one point two five m", 1.25, "length"),
        ("a couple of feet", 0.6096, "length"),
        ("504 deg", math.radians(504), "angle"),
        ("forty-five°", math.pi / 4, "angle"),
        ("a hundred and eighty degrees", math.pi, "angle"),
        ("one eighty", 180, "bare"),
        ("3.6 km/h", 1, "speed"),
        ("65cm/s", 0.65, "speed"),
        ("half a metre a second", 0.5, "speed"),
        ("1 min 30 s", 90, "time"),
        ("half a minute", 30, "time"),
        ("6.2 watt-hours", 6.2, "other"),
        ("half a lap", 0.5, "bare"),
        ("a lap and a half", 1.5, "bare"),
        ("3/4", 0.75, "bare"),
        ("twice", 2, "bare"),
        ("3rd", 3, "ordinal"),
    ],
)
def test_one_quantity(text, value, dimension):
    (found,) = quantities(text)
    assert (found.value, found.dimension) == (pytest.approx(value), dimension)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("C-07 lvl 2", ["C", "7", "2"]),
        ("c07,2", ["C", "7", "2"]),
        ("shelf 2 M-07", ["2", "M", "7"]),
        ("d-04 s2", ["D", "4", "S", "2"]),
        ("shelf 1,2", ["1,2"]),
        ("shelf 2-4", ["2", "4"]),
    ],
)
def test_codes_and_lists_take_no_unit(text, labels):
    assert [one.label for one in tokenise(text).quantities.values()] == labels


def test_the_network_sees_neither_size_nor_unit():
    assert tokenise("go 3.5 m").ids == tokenise("GO eleven feet").ids


def test_a_half_turn_is_not_added_to_the_length_before_it():
    assert [one.value for one in quantities("2 m and a half turn")] == [2, 0.5]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("cirlce", "circle"), ("gren", "green"), ("anticlokwize", "anticlockwise"), ("turnleft", "turn left")],
)
def test_slips_are_mended(typed, meant):
    counts = dict.fromkeys(("circle", "green", "anticlockwise", "turn", "left"), 1)
    assert Speller(counts, ()).mend(typed) == meant.split()


def test_english_words_and_far_ones_are_left_alone():
    speller = Speller({"green": 1}, {"greed"})
    assert [speller.mend(word) for word in ("greed", "giraffe")] == [["greed"], ["giraffe"]]
