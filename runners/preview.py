"""A contact sheet of a scenario: what a policy is given at the start, and whether the expert can fly it."""

import textwrap
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from flyproof.agents.registry import load_agent
from flyproof.core.frames import level
from flyproof.envs.backend import Backend, camera_pose
from flyproof.envs.backends import make_backend
from flyproof.envs.camera import Renderer
from flyproof.runners.maps import draw_map
from flyproof.runners.maps.style import font
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.episode import Episode, Split
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.movers import as_walked
from flyproof.scenarios.scenario import Scenario, make_episode
from flyproof.scenarios.tasks.layout import NoOppositeError
from flyproof.scenarios.tasks.validity import IMAGE_SIZE
from flyproof.scenarios.vehicle import Vehicle

TILE = 2 * IMAGE_SIZE
CAPTION = 112
GUTTER = 12
COLUMNS = 3
TEXT_SIZE = 13
LINE_LETTERS = 72


@dataclass(frozen=True)
class Card:
    """One seed."""

    episode: Episode
    opposite: str  # the other instruction of its pair
    flight: Flight  # the expert's
    faults: tuple[str, ...]  # why it is no fair episode


def try_seeds(scenario: Scenario, seeds: Sequence[int], split: Split, vehicle: Vehicle) -> list[Card]:
    """Fly the expert on both instructions of each seed, and `hover` on the first."""
    with closing(make_backend("bullet")) as backend:
        return [_try_seed(scenario, seed, split, vehicle, backend) for seed in seeds]


def _try_seed(scenario: Scenario, seed: int, split: Split, vehicle: Vehicle, backend: Backend) -> Card:
    pair = [make_episode(scenario, seed, split, vehicle=vehicle)]
    with suppress(NoOppositeError):
        pair.append(make_episode(scenario, seed, split, opposite=True, vehicle=vehicle))
    flights = [rollout(episode, load_agent("expert"), backend).flight for episode in pair]
    faults = [
        f"the expert cannot fly {label}: {cause.reason}"
        for label, episode, flight in zip(("it", "its opposite"), pair, flights, strict=False)
        if (cause := _verdict(flight, episode).cause)
    ]
    if len(pair) > 1 and _verdict(flights[1], pair[0]).passed:
        faults.append("flying the opposite instruction passes too")
    if _verdict(rollout(pair[0], load_agent("hover"), backend).flight, pair[0]).passed:
        faults.append("hovering passes")
    return Card(pair[0], all_words(pair[1]) if len(pair) > 1 else "none", flights[0], tuple(faults))


def _verdict(flight: Flight, episode: Episode) -> Verdict:
    return judge(flight, episode.task, as_walked(episode.scene, flight), episode.vehicle)


def all_words(episode: Episode) -> str:
    """Its instruction, and each change with its time."""
    return " ".join([episode.instruction, *(f"[at {one.time:g} s] {one.instruction}" for one in episode.changes)])


def draw_sheet(cards: Sequence[Card]) -> Image.Image:
    """The cards in rows."""
    width, height = 2 * TILE + GUTTER, TILE + CAPTION + GUTTER
    columns, rows = min(COLUMNS, len(cards)), -(-len(cards) // COLUMNS)
    sheet = Image.new("RGB", (columns * width + GUTTER, rows * height + GUTTER), "white")
    for number, card in enumerate(cards):
        row, column = divmod(number, COLUMNS)
        sheet.paste(_draw_card(card), (GUTTER + column * width, GUTTER + row * height))
    return sheet


def _draw_card(card: Card) -> Image.Image:
    episode, start = card.episode, card.episode.start
    pose = camera_pose(episode.vehicle, np.array(start[:3]), level(start.yaw), episode.start_tilt)
    view = Renderer(episode.scene).render(pose, IMAGE_SIZE, IMAGE_SIZE, episode.vehicle.camera.fov_deg).rgb
    image = Image.new("RGB", (2 * TILE, TILE + CAPTION), "white")
    # Enlarged without smoothing: the sheet must show no more than a policy gets.
    image.paste(Image.fromarray(view).resize((TILE, TILE), Image.Resampling.NEAREST))
    chart = draw_map(episode.task, card.flight, scene=episode.scene, size=2 * TILE)
    image.paste(chart.resize((TILE, TILE), Image.Resampling.LANCZOS), (TILE, 0))

    status = "; ".join(card.faults) or f"the expert flies it in {card.flight.time[-1]:.0f} s"
    paragraphs = (
        (all_words(episode), "black"),
        (f"Opposite: {card.opposite}", "dimgray"),
        (" | ".join([f"Seed {episode.seed}: {status}", *episode.tags]), "firebrick" if card.faults else "darkgreen"),
    )
    pen, top = ImageDraw.Draw(image), TILE + 4
    for text, color in paragraphs:
        for line in textwrap.wrap(text, LINE_LETTERS, max_lines=3):
            pen.text((0, top), line, fill=color, font=font(TEXT_SIZE))
            top += TEXT_SIZE + 2
    return image
