"""Users' text, made to stay text in each format that we write. HTML is left to Jinja's autoescaping."""

import re

_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "[": "{[}",  # at the start of a row, these two would be read as options of the line break before it
        "*": "{*}",
    }
)
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def markdown_text(text: str) -> str:
    """One line for a table cell or the middle of a sentence."""
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    """One line for text mode."""
    return " ".join(text.split()).translate(_LATEX)


def csv_cell(value: object) -> object:
    """For `csv.writer`. Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers pass."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def xml_text(text: str) -> str:
    """For ElementTree, which escapes markup but lets through characters that no XML parser accepts."""
    return _NOT_XML.sub("\ufffd", text)


def one_line(text: object) -> str:
    """With no line breaks or terminal escapes, which an agent's exception may hold."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in str(text)).split())
