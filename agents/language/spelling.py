"""Mending misspelt words by their distance from the words that the reader was trained on."""

import difflib
import re
from collections.abc import Container, Iterator, Mapping
from string import ascii_lowercase

SHORTEST, LONG, LONGEST = 3, 7, 24  # letters; only a long word may be more than one slip from its mending
LIKELY_SLIP, OTHER_INITIAL = 4.0, 0.1  # weights against a wrong or an extra letter


class Speller:
    """`counts` says how often training uses each word. Those words, and any in `known`, are left as they are."""

    def __init__(self, counts: Mapping[str, int], known: Container[str]) -> None:
        self._counts, self._known = counts, known

    def mend(self, word: str) -> list[str]:
        """The word, or the likeliest that was meant, or the two that were run together."""
        counts = self._counts
        if word in counts or word in self._known or not (word.isascii() and SHORTEST <= len(word) <= LONGEST):
            return [word]
        word = re.sub(r"(.)\1{2,}", r"\1\1", word)
        near = [
            (counts[other] * weight * (1 if other[0] == word[0] else OTHER_INITIAL), other)
            for other, weight in _one_slip_from(word)
            if other in counts
        ]
        if near:
            return [max(near)[1]]
        if len(word) >= LONG:
            alike = [other for other in counts if other[0] == word[0] and abs(len(other) - len(word)) <= 2]
            if close := difflib.get_close_matches(word, alike, 1, 0.82):
                return close
        cuts = [(word[:at], word[at:]) for at in range(2, len(word) - 1)]
        pairs = [(min(counts[one], counts[other]), one, other) for one, other in cuts if {one, other} <= counts.keys()]
        return list(max(pairs)[1:]) if pairs else [word]


def _one_slip_from(word: str) -> Iterator[tuple[str, float]]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:2] + tail[:1] + tail[2:], LIKELY_SLIP
        yield head + tail[1:], LIKELY_SLIP if head[-1:] == tail[:1] else 1.0
        for letter in ascii_lowercase:
            yield head + letter + tail, LIKELY_SLIP
            yield head + letter + tail[1:], 1.0
