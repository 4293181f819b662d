"""Following one person, by the colours of their clothes and by where they last were."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from flyproof.agents.piloting.drone import Cloud, Drone
from flyproof.agents.piloting.occupancy import Occupancy
from flyproof.agents.piloting.senses import Sighting
from flyproof.agents.script.blobs import COLORS, colors_of, find_blobs
from flyproof.agents.script.movers import is_fixture
from flyproof.agents.script.vocabulary import color_in

REACH = 8.0  # m
BODY = 0.4  # m round a person's axis
WRONG_GARMENT = 2.0  # m of distance from the expected place that count as much
STRAY = 1.6  # m from that place, beyond which it is someone else; a metre more for each second unseen


class Follower:
    def __init__(self) -> None:
        self.seen: Sighting | None = None

    def update(self, drone: Drone, occupancy: Occupancy, clothes: Mapping[str, str]) -> None:
        last = self.seen
        if last is not None and last.time >= drone.time:
            return
        cloud = drone.cloud()
        cloud = cloud.where((cloud.height > 0.5) & (cloud.height < 2.3) & (np.abs(cloud.at - drone.at) < REACH))
        cloud = cloud.where(~is_fixture(occupancy, cloud.at))
        upper = COLORS.index(color_in(clothes.get("upper", "")) or "black")
        chests = cloud.where((cloud.height > 0.95) & (cloud.height < 1.4) & (colors_of(cloud.rgb) == upper))
        scores = {}
        for blob in find_blobs(chests, drone.at, least=4):
            body = cloud.where(np.abs(cloud.at - blob.center) < BODY)
            if blob.width < 0.9 and len(body.at) and 1.45 < body.height.max() < 2.05:
                apart = 0.0 if last is None else abs(blob.center - last.expected_at(drone.time, 1.0))
                leeway = 0.0 if last is None else drone.time - last.time
                wrong = sum(_mismatch(body, slot, words) for slot, words in clothes.items() if slot != "upper")
                scores[blob.center] = max(apart - leeway, 0.0) + 0.1 * apart + WRONG_GARMENT * wrong
        if scores and scores[at := min(scores, key=scores.__getitem__)] < STRAY:
            self.seen = Sighting("worker", at, 0.3, 1.8, drone.time)
            if last is not None and abs(step := (at - last.at) / (drone.time - last.time)) < 2.5:
                self.seen = replace(self.seen, velocity=(2 * last.velocity + step) / 3)
            occupancy.vacate(at, 0.7)


def _mismatch(body: Cloud, slot: str, words: str) -> float:
    """From 0, if that garment plainly has the colour in the words, to 1."""
    low, high = (body.height.max() - 0.1, np.inf) if slot == "headwear" else (0.6, 0.85)
    colors = colors_of(body.rgb[(body.height > low) & (body.height < high)])
    if not len(colors):
        return 0.5
    return max(1.0 - 2.0 * float(np.mean(colors == COLORS.index(color_in(words) or "black"))), 0.0)
