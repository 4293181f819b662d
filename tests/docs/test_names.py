"""Whatever the README and the manual name or link to exists."""

import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import typer

from flyproof.agents.registry import AGENTS
from flyproof.cli.main import make_app

ROOT = Path(__file__).parents[2]
CALL = re.compile(r"(?:(?<![\w./-])|(?<=bin/))(flyproof|(?:runners/)?closed_loop\.py) +(.*?)(?= \|\|? | && |; | # |$)")
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")


@pytest.fixture(scope="module")
def cli():
    """The options of each command, such as "run" and "site import". The program's own are under ""."""

    def walk(name, command):
        yield name, {"--help", *(word for each in command.params for word in (*each.opts, *each.secondary_opts))}
        for word, child in getattr(command, "commands", {}).items():
            yield from walk(f"{name} {word}".strip(), child)

    return dict(walk("", typer.main.get_command(make_app())))


def calls(code):
    """What follows `flyproof` each time that the code calls it."""
    for line in code.replace("\\\n", " ").splitlines():
        for program, rest in CALL.findall(line):
            yield rest if program == "flyproof" else f"run {rest}"


def command_of(call, cli):
    """Known or not. `train a|b` stands for each."""
    names = [""]
    for word in call.split():
        is_group = any(other.rpartition(" ")[0] == names[0] for other in cli if other)
        if not is_group or not word[0].islower():
            break
        names = [f"{name} {choice}".strip() for name in names for choice in word.split("|")]
    return names


def unknown_in(call, cli):
    for name in command_of(call, cli):
        if name not in cli:
            yield f"flyproof {name}"
        else:
            yield from (f"flyproof {name} {option}" for option in OPTION.findall(call) if option not in cli[name])


def unknown_in_span(span, cli):
    """Prose may leave out the program, as in `doctor --deadline 600`, or the command too, as in `--pairs`."""
    first = span.partition(" ")[0]
    if first.startswith("--") or first in AGENTS.names():
        return [option for option in OPTION.findall(span) if not any(option in known for known in cli.values())]
    found = [span] if first in cli and " --" in span else calls(span)
    return [name for call in found for name in unknown_in(call, cli)]


def spans(page):
    return [token.content for token in page.inline if token.type == "code_inline"]


def code_of(page):
    return [block.text for block in page.blocks if block.language != "python"]


def anchors(page):
    """As GitHub makes them."""
    titles = (title.content for opening, title in pairwise(page.tokens) if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The relative ones, each as a path from the root and an anchor."""
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in page.inline]
    for token in (*page.tokens, *page.inline):
        if token.type.startswith("html"):
            targets += re.findall(r'(?:href|src)="([^"]*)"', token.content)
    for parts in map(urlsplit, filter(None, targets)):
        if not parts.scheme:
            path = (page.path.parent / unquote(parts.path)).resolve() if parts.path else page.path
            yield path.relative_to(ROOT).as_posix(), unquote(parts.fragment)


def test_its_commands_and_options_exist(page, cli):
    unknown = [name for code in code_of(page) for call in calls(code) for name in unknown_in(call, cli)]
    assert unknown + [name for span in spans(page) for name in unknown_in_span(span, cli)] == []


@pytest.mark.parametrize("path", sorted((ROOT / "docs/examples").iterdir()), ids=lambda path: path.name)
def test_the_example_files_commands_and_options_exist(path, cli):
    found = list(calls(path.read_text(encoding="utf-8")))
    assert found and [name for call in found for name in unknown_in(call, cli)] == []


@pytest.mark.parametrize(
    ("span", "unknown"),
    [
        ("flyproof fly --agent expert", ["flyproof fly"]),
        ("flyproof train ppo|dqn", ["flyproof train dqn"]),
        ("flyproof score a.csv [--json] [--agent A]", ["flyproof score --agent"]),
        ("python3 bootstrap.py --dev runners/closed_loop.py --task t", ["flyproof run --task"]),
        ("site check --crop", ["flyproof site check --crop"]),
        ("expert --blind", ["--blind"]),
        ("pip install --upgrade flyproof", []),
    ],
)
def test_a_wrong_name_is_found(span, unknown, cli):
    assert unknown_in_span(span, cli) == unknown


def test_every_command_is_in_the_manual(pages, cli):
    code = [text for page in pages.values() for text in (*code_of(page), *spans(page))]
    named = {name for text in code for call in calls(text) for name in command_of(call, cli)}
    assert set(cli) - named - {name.rpartition(" ")[0] for name in cli} == set()


def test_its_links_resolve(page, pages):
    broken = [
        (target, anchor)
        for target, anchor in links(page)
        if not (ROOT / target).exists() or (anchor and target in pages and anchor not in anchors(pages[target]))
    ]
    assert broken == []


def test_the_readme_links_to_every_page(pages):
    assert set(pages) - {"README.md"} - {target for target, _ in links(pages["README.md"])} == set()


def test_the_pages_that_source_files_name_exist():
    folders = ("cli", "training", "runners", "agents", "envs", "scenarios", "core", "tests")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text(encoding="utf-8"))}
    assert named and {name for name in named if not (ROOT / name).exists()} == set()
