"""Reads the README and the manual. docs/architecture.md gives the convention that their examples follow."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").rglob("*.md"))]


class Block(NamedTuple):
    language: str
    text: str
    line: int

    @property
    def file(self):
        """The name in its first line, if it shows a file."""
        named = re.match(r"# (\S+\.\w+)\n", self.text)
        return named[1] if named else None

    @property
    def exempt(self):
        return re.search(r"^# Not run in CI: \S", self.text, re.MULTILINE) is not None


class Page:
    def __init__(self, name):
        self.name, self.path = name, ROOT / name
        self.tokens = MarkdownIt().enable("table").parse(self.path.read_text(encoding="utf-8"))
        self.blocks = [Block(each.info, each.content, each.map[0] + 1) for each in self.tokens if each.type == "fence"]
        self.inline = [child for token in self.tokens for child in token.children or ()]


@pytest.fixture(scope="session")
def pages():
    return {name: Page(name) for name in PAGES}


@pytest.fixture(params=PAGES)
def page(request, pages):
    return pages[request.param]
