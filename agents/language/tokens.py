"""From text to the network's tokens: words are split, misspellings mended, and quantities set aside."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flyproof.agents.language.quantities import Quantity, Words, quantity_at
from flyproof.agents.language.spelling import Speller

MAX_TOKENS = 160
UNKNOWN, FIRST, LAST = "[UNK]", "[CLS]", "[SEP]"
_WORD = re.compile(
    r"\d+(?:st|nd|rd|th)\b|0\d+(?![.\d])|\d+(?:\.\d+|(?:,\d+)+)?|(?<![\w.])\.\d+"
    r"|[a-z]+(?:'(?:s|t|d|m|re|ve|ll)\b)?|[^\W\d_]+|->|(?P<mark>[!-~°])(?P=mark)*"
)
_PLAIN = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u2032": "'", "\u201c": '"', "\u201d": '"', "\u2033": '"', "\u2044": "/"}
    | {"\u2013": "-", "\u2014": " - ", "\u00ba": "°", "\u02da": "°", "\u00d7": "x", "\u2192": "->", "\n": " ; "}
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "_": " "}
)


class Tokens(NamedTuple):
    ids: list[int]
    starts: list[int]  # of each token's word, in the folded text; -1 for the two that enclose the text
    quantities: dict[int, Quantity]  # by the index of each one's first token


def fold(text: str) -> str:
    """In lower case, with no accents and with ASCII punctuation."""
    if text.isascii():
        return text.translate(_PLAIN).lower()
    letters = unicodedata.normalize("NFKD", text.translate(_PLAIN)).translate(_PLAIN).lower()
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in letters if not unicodedata.combining(letter))


class Tokeniser:
    """`pieces` is BERT's vocabulary, and `counts` says how often training uses each word."""

    def __init__(self, pieces: Sequence[str], counts: Mapping[str, int]) -> None:
        self._ids = {piece: number for number, piece in enumerate(pieces)}
        self._speller = Speller(counts, self._ids)

    def __call__(self, text: str) -> Tokens:
        words, starts, joined = self._split(fold(text))
        tokens, view, at = Tokens([self._ids[FIRST]], [-1], {}), Words(words, joined), 0
        while at < len(words):
            if quantity := quantity_at(view, at):
                tokens.quantities[len(tokens.ids)] = quantity
            for word in quantity.shown.split() if quantity else [words[at]]:
                pieces = self._pieces(word)
                tokens.ids.extend(pieces)
                tokens.starts.extend([starts[at]] * len(pieces))
            at += quantity.length if quantity else 1
        tokens.ids.append(self._ids[LAST])
        tokens.starts.append(-1)
        return tokens

    def _split(self, text: str) -> tuple[list[str], list[int], list[bool]]:
        """The words, where each starts, and whether it touches the one before. A hyphen within words only joins."""
        words, starts, joined, end = [], [], [], -1
        for match in _WORD.finditer(text):
            word, start = match["mark"] or match[0], match.start()
            around = text[start - 1 : start] + text[match.end() : match.end() + 1]
            if word != "-" or len(around) < 2 or not around.isalnum() or around.isdigit():
                for part in self._speller.mend(word.replace("'", "")) if word[0].isalpha() else [word]:
                    words.append(part)
                    starts.append(start)
                    joined.append(start == end)
            end = match.end()
        return words, starts, joined

    def _pieces(self, word: str) -> list[int]:
        """WordPiece: the longest piece that fits, again and again."""
        found, start = [], 0
        while start < len(word):
            prefix = "##" if start and word[0].isalpha() else ""
            ends = range(min(len(word), start + 20), start, -1)
            if (end := next((end for end in ends if prefix + word[start:end] in self._ids), None)) is None:
                return [self._ids[UNKNOWN]]
            found.append(self._ids[prefix + word[start:end]])
            start = end
        return found
