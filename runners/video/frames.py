"""A video's frames: the instruction, three panes and the verdict."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from flyproof.runners.maps import MapPainter, make_chart
from flyproof.runners.maps.style import font
from flyproof.runners.records import EpisodeRecord, EpisodeResult
from flyproof.runners.video.cameras import Cameras
from flyproof.runners.video.layout import AGENT, CHASE, HEIGHT, MAP, RATE, WIDTH, Pane

BACKGROUND, TEXT, FAINT, TRACK = "#14171f", "#f3f4f6", "#9aa3b2", "#39404f"
PASSED, FAILED, PLAYED = "#15915f", "#d92d20", "#6ea1ff"
MARGIN = 12
BAR = Pane(0, MAP.top + MAP.height, WIDTH, 4)
DIVIDER = Pane(CHASE.left, CHASE.top, 2, CHASE.height)
READOUT = Pane(WIDTH - MARGIN - 175, HEIGHT - 44, 175, 16)
SLACK = 1e-6  # s; tenths of a second do not add up exactly


def frames(record: EpisodeRecord) -> Iterator[NDArray[np.uint8]]:
    """Frame k shows the flight at k / `RATE` seconds, and the last one its end."""
    flight, result = record.flight, record.result
    cameras = Cameras(record)
    painter = MapPainter(make_chart(record.task, flight, record.scene, record.reference), MAP.width, result.failed_at)
    said = [result.instruction, *(f"(At {change.time:g} s) {change.instruction}" for change in result.changes)]
    cards = [np.asarray(_card(result, words, heard=record.setup.ablate != "language")) for words in said]
    captions = [_caption(cameras.agent_caption, AGENT), _caption("Chase view", CHASE)]
    captions += [_caption(name, pane) for name, pane in cameras.insets.items()]
    end = float(flight.time[-1])
    for index in range(math.ceil(end * RATE - SLACK) + 1):
        sample = int(np.searchsorted(flight.time, index / RATE + SLACK, side="right")) - 1
        now = float(flight.time[sample])
        frame = cards[sum(change.time <= now + SLACK for change in result.changes)].copy()
        frame[AGENT.area] = cameras.agent(sample)
        frame[CHASE.area] = cameras.chase(sample)
        for name, pane in cameras.insets.items():
            frame[pane.area] = cameras.inset(name, sample)
        frame[MAP.area] = np.asarray(painter.paint(sample, _proposal(record.plans, now)))
        frame[DIVIDER.area] = ImageColor.getrgb(BACKGROUND)
        for pane, caption in captions:
            frame[pane.area] = caption
        _progress(frame[BAR.area], now, end, result.failed_at)
        readout = np.hstack([_letter(each) for each in f"{now:.1f} s   height {flight.position[sample, 2]:.1f} m"])
        frame[READOUT.area][:, -readout.shape[1] :] = readout[:, -READOUT.width :]
        yield frame


def _proposal(plans: Sequence[Mapping[str, Any]], now: float) -> Sequence[Sequence[float]]:
    """The path of the plan being flown."""
    flown = (plan for plan in reversed(plans) if plan["handoff"] is not None and plan["handoff"] <= now + SLACK)
    return next((plan["path"] for plan in flown), ())


def _card(result: EpisodeResult, words: str, heard: bool) -> Image.Image:
    """All that is the same in every frame while these words are in force."""
    card = Image.new("RGB", (WIDTH, HEIGHT), BACKGROUND)
    draw = ImageDraw.Draw(card)
    instruction = words if heard else f"(Withheld from the agent) {words}"
    _write(draw, instruction, MARGIN, AGENT.top // 2, WIDTH - 2 * MARGIN, 17, TEXT)
    draw.rectangle([0, BAR.top, WIDTH, BAR.top + BAR.height - 1], TRACK)
    middle = (BAR.top + BAR.height + HEIGHT) // 2
    passed = result.outcome == "passed"
    draw.rounded_rectangle([MARGIN, middle - 13, MARGIN + 80, middle + 13], 5, PASSED if passed else FAILED)
    draw.text((MARGIN + 40, middle), result.outcome.upper(), "white", font(14, bold=True), "mm")
    reason = "Every condition held" if passed else result.reason or ""
    _write(draw, reason, MARGIN + 92, middle, WIDTH - 300, 14, TEXT)
    draw.text((WIDTH - MARGIN, HEIGHT - 17), _shortened(result.id, 11, READOUT.width), FAINT, font(11), "rm")
    return card


def _write(draw: ImageDraw.ImageDraw, text: str, left: int, middle: int, width: int, size: int, color: str) -> None:
    """On one line, or on two smaller ones."""
    words = text[:600].split()
    if font(size).getlength(" ".join(words)) <= width:
        draw.text((left, middle), " ".join(words), color, font(size), "lm")
        return
    size = 12
    count = 1
    while count < len(words) and font(size).getlength(" ".join(words[: count + 1])) <= width:
        count += 1
    lines = [_shortened(" ".join(line), size, width) for line in (words[:count], words[count:]) if line]
    draw.multiline_text((left, middle), "\n".join(lines), color, font(size), "lm")


def _shortened(text: str, size: int, width: int) -> str:
    while font(size).getlength(text) > width:
        text = text[:-2] + "…"
    return text


def _plate(text: str, size: int, padding: int) -> NDArray[np.uint8]:
    plate = Image.new("RGB", (round(font(size).getlength(text)) + 2 * padding, READOUT.height), BACKGROUND)
    ImageDraw.Draw(plate).text((padding, READOUT.height // 2), text, TEXT, font(size), "lm")
    return np.asarray(plate)


@cache
def _letter(letter: str) -> NDArray[np.uint8]:
    """Setting a line of type anew for each frame would cost as much as drawing the map."""
    return _plate(letter, 12, 0)


def _caption(text: str, pane: Pane) -> tuple[Pane, NDArray[np.uint8]]:
    plate = _plate(text, 10, 6)
    return Pane(pane.left, pane.top, plate.shape[1], plate.shape[0]), plate


def _progress(bar: NDArray[np.uint8], now: float, end: float, failed_at: float | None) -> None:
    scale = BAR.width / max(end, SLACK)
    bar[:, : round(now * scale)] = ImageColor.getrgb(PLAYED)
    if failed_at is not None:
        middle = min(max(round(failed_at * scale), 4), BAR.width - 4)
        bar[:, middle - 4 : middle + 4] = ImageColor.getrgb(FAILED)
