"""The landmarks that may matter to a stage, each as a row of numbers for a network."""

import cmath
import math

import numpy as np

from flyproof.agents.language.intent import Intent
from flyproof.agents.mission.landmarks import at_height
from flyproof.agents.mission.prompts import SENSE, Origin
from flyproof.agents.vision.percept import KIND, PRINTED, fits
from flyproof.agents.vocabulary import KINDS, PRINT
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation

TOKENS = 14
TOKEN_WIDTH = 70
PRESENT, FIT = 0, 1  # columns: 1 for a landmark and 0 for padding, and how well it fits the words
GEOMETRY = slice(2, 9)  # columns: the cosine and sine of its bearing, and its distance, come first
_GROUPS = ("pad table", "hoop gate", "worker", "forklift", "loading_door", "no_fly_zone", "aisle_sign", "bay_sign")
_GROUPING = np.array([[kind in group.split() for group in _GROUPS] for kind in KINDS], dtype=float)
_NUMBERS = np.array([float(text) if text.isdigit() else 0.0 for text in PRINT])
_LETTERS = np.cumsum([text.isalpha() for text in PRINT])  # places in the order of the aisles


def tokens_of(known: np.ndarray, intent: Intent, origin: Origin, observation: Observation) -> tuple[Floats, np.ndarray]:
    """(TOKENS, TOKEN_WIDTH), padded with zeros; and the landmarks that the rows stand for."""
    now, tokens = observation.odometry, np.zeros((TOKENS, TOKEN_WIDTH))
    if not len(known):
        return tokens, known
    here, to_body = complex(*now.position[:2]), cmath.exp(-1j * now.yaw)
    known = known[np.argsort(-_relevance(known, intent, here), kind="stable")[:TOKENS]]
    classes, radius = known["classes"], known["size"][:, 0]
    shares, anchored = fits(classes, intent.target), fits(classes, intent.anchor).prod(1)
    fit, belief = shares.prod(1), np.tanh(known["belief"] / 4)

    offset = (known["at"] - here) * to_body + 1e-6
    distance, sight = np.abs(offset), known["at"] - origin.at + 1e-6
    from_start, axis = sight * cmath.exp(-1j * origin.odometry.yaw), sight / np.abs(sight) * to_body
    past, front = -offset * axis.conj(), known["facing"] * to_body
    before = -offset * front.conj()
    anchor = known["at"][anchored.argmax()]
    beside = (known["at"] - anchor) * np.exp(-1j * np.angle(anchor - origin.at)) * anchored.max()
    level = [offset / distance, 2 * offset / (0.7 + distance), axis, front, known["velocity"] * to_body]
    level += [past / (1 + np.abs(past) / 3), before / (1 + np.abs(before) / 3), beside / (1 + np.abs(beside) / 2)]

    printed, sense = classes[:, PRINTED], SENSE.get(intent.direction, 1.0)
    number, asked = printed @ _NUMBERS, (intent.angle or math.tau) * (intent.verb == "circle")
    turned = now.yaw - origin.odometry.yaw - np.angle(from_start)
    to_sweep = (asked - sense * np.array([known["swept"], turned])) * bool(asked)
    orders = np.array([np.angle(from_start), np.abs(from_start), known["top"], number, np.abs(beside)])
    ahead = np.tanh((orders[:, None] - orders[:, :, None]) * np.array([60, 4, 8, 2, 4])[:, None, None])
    rivals = fit * (0.5 + belief / 2)
    # How many that fit come after it in each order, and how many before it.
    ranks = [ahead.clip(min=0) @ rivals, (-ahead).clip(min=0) @ rivals]
    columns = [
        *(np.ones(len(known)), fit, level[0].real, level[0].imag, np.log(distance + 0.3) - 1),
        *(level[1].real, level[1].imag, np.tanh((known["top"] - now.position[2]) / 2) * 2, radius),
        *(part for each in level[2:] for part in (each.real, each.imag)),
        *(np.tanh(distance - radius - 0.9), np.tanh(distance - (intent.distance or 2.0)), known["size"][:, 1] / 2),
        *(orders[0], np.log(orders[1] + 0.3) - 1.5, np.tanh(np.abs(known["at"]) / 2), np.tanh(known["closest"] / 4)),
        *(belief, np.tanh(2 * known["doubt"]), np.tanh((observation.time - known["last_seen"]) / 3)),
        np.tanh((known["first_seen"] - origin.time).clip(min=0)),
        *(*shares.T, anchored, printed.max(1), printed[:, 0], number / 6, *_signposts(printed, intent)),
        *(*np.tanh(to_sweep), np.tanh(to_sweep[0] / 5), np.tanh(known["swept"] / 3)),
        *np.concatenate(ranks).clip(max=5) / 1.5,
        *(classes[:, KIND] @ _GROUPING).T,
        *(np.tanh(known["faced"] @ at_height(now.position[2]) / 3), np.tanh(known["faced"] / 1.5).sum(1) / 2),
        *_in_aisle(known, intent),
    ]
    tokens[: len(known)] = np.array(columns).T
    return tokens, known


def _relevance(known: np.ndarray, intent: Intent, here: complex) -> Floats:
    classes = known["classes"]
    shares, groups = fits(classes, intent.target), classes[:, KIND] @ _GROUPING
    in_racks, docks = intent.verb in ("scan", "face_slot"), intent.verb == "dock"
    interest = np.array([3.0 * docks, 0, 1.5, 1.5, 0, 2.5, 1.5 if intent.aisle else -2.0, 1.3 if in_racks else -2.0])
    fitting = 1.5 * shares[:, 0] * (1 + shares[:, 1] * (1 + shares[:, 2])) + 4 * fits(classes, intent.anchor).prod(1)
    if intent.aisle:
        fitting += 3 * classes[:, PRINTED.start + PRINT.index(intent.aisle)]
    if intent.bay:
        fitting += 1.5 * groups[:, -1] * classes[:, PRINTED.start + min(intent.bay, int(_NUMBERS.max()))]
    return fitting + groups @ interest + np.tanh(known["belief"] / 4) / 2 - np.abs(known["at"] - here) / 6


def _in_aisle(known: np.ndarray, intent: Intent) -> Floats:
    """(3, N): whether a sign of the named aisle is known, and how far each thing lies beside and behind one."""
    signs = known[known["classes"][:, PRINTED.start + PRINT.index(intent.aisle)] > 0.4] if intent.aisle else known[:0]
    if not len(signs):
        return np.zeros((3, len(known)))
    offsets = (known["at"][:, None] - signs["at"]) * np.exp(-1j * np.angle(-signs["facing"]))
    best = offsets[np.arange(len(known)), (np.abs(offsets.imag) - offsets.real.clip(max=0)).argmin(1)]
    return np.array([np.ones(len(known)), 2 * np.tanh(np.abs(best.imag) / 3), 2 * np.tanh(best.real / 8)])


def _signposts(printed: Floats, intent: Intent) -> list[Floats]:
    """Whether each thing's print is the aisle that is asked for, how far off it is, and if by an even number."""
    wanted = intent.target.print if intent.target else ""
    number = intent.bay or (int(wanted) if wanted.isdigit() else 0)
    letter = _LETTERS[PRINT.index(intent.aisle)]
    letters, numbers = (_LETTERS - letter) * (_LETTERS > 0) * bool(letter), (_NUMBERS - number) * (_NUMBERS > 0)
    table = [(letter == _LETTERS) * bool(letter), np.tanh(letters / 2), np.tanh(numbers / 5) * 2 * bool(number)]
    table += [(_NUMBERS > 0) * (1 - 2 * (numbers % 2))]
    return list(np.array(table, dtype=float) @ printed.T)
