"""An intent, and the progress made in it, as numbers for a network."""

import cmath
import math
from typing import NamedTuple, get_args

import numpy as np

from flyproof.agents.language.intent import Direction, Intent, Place, Referent, Relation, Verb
from flyproof.core.frames import Floats
from flyproof.envs.observation import Observation, Odometry

PROMPT_WIDTH, PROGRESS_WIDTH = 92, 47
HEIGHT, RADIUS = 16, 19  # columns of the progress: 3 tanh(height / 6), and three times the vehicle's radius
ALL_ROUND = 5.5  # rad of turning, by which a camera has faced every way
SENSE = {"left": 1.0, "right": -1.0}
AXES = {"forward": (1, 0), "back": (-1, 0), "left": (1j, 0), "right": (-1j, 0), "up": (0, 1), "down": (0, -1)}
WAVELENGTHS = (3.0, 6.0, 12.0)  # m, of the waves that let a small network tell near places apart
_CHOICES = {"verb": get_args(Verb), "direction": get_args(Direction), "place": get_args(Place)}
_CHOICES |= {"relation": get_args(Relation)}
# The size that each number has as a rule. A larger one than three times that is told by the progress alone.
_USUAL = {"distance": 2.0, "angle": math.tau, "speed": 0.7, "height": 2.0, "seconds": 10.0, "ceiling": 2.0}
_USUAL |= {"speed_limit": 0.7, "from_people": 1.0, "from_racks": 0.4}


class Origin(NamedTuple):
    """Where and when a stage began."""

    odometry: Odometry
    time: float

    @property
    def at(self) -> complex:
        return complex(*self.odometry.position[:2])


def prompt_of(intent: Intent) -> Floats:
    """What the words ask for, but for which kind, colour and print they name: `fits` compares those."""
    row = [float(getattr(intent, name) == each) for name, options in _CHOICES.items() for each in options]
    for name, usual in _USUAL.items():
        number = getattr(intent, name)
        row += [0.0, 0.0] if number is None else [1.0, min(number / usual, 3.0)]
    for referent in (intent.target, intent.anchor):
        named = referent or Referent()
        colored = named.color or named.headwear or named.upper or named.lower or named.not_color
        row += [referent is not None, bool(colored), bool(named.print), named.kind in ("worker", "loading_door")]
    row += [intent.ordinal == each for each in range(2, 7)] + [each in intent.shelves for each in range(1, 7)]
    row += [min(intent.bends, 8) / 3, min(intent.bay, 20) / 6, intent.bay % 2, bool(intent.aisle), intent.here]
    return np.array([*row, intent.nose_first], dtype=float)


def progress_of(intent: Intent, origin: Origin, observation: Observation, floor: float, looked: float) -> Floats:
    """From odometry: the motion since the stage began, what is left of each stated amount, and the way home.

    `looked` is the angle between the furthest that it has turned each way.
    """
    now, then = observation.odometry, origin.odometry
    here, to_body = complex(*now.position[:2]), cmath.exp(-1j * now.yaw)
    turned, risen, height = now.yaw - then.yaw, now.position[2] - then.position[2], now.position[2] - floor
    ahead, seconds = (here - origin.at) * cmath.exp(-1j * then.yaw), observation.time - origin.time
    row = [*_near_and_far(ahead), *_near_and_far((origin.at - here) * to_body), math.tanh(risen)]
    row += [math.sin(turned), math.cos(turned), _soft(turned / math.pi), math.tanh(2 * (looked - ALL_ROUND))]
    row += [_soft((now.path_length - then.path_length) / 10), _soft(seconds / 20), 2 * now.tilt]
    row += [_soft(height / 2), math.tanh(3 * height), observation.landed, 3 * (observation.radius or 0.18)]
    row += [*_near_and_far(-here * to_body), math.tanh(now.position[2]), to_body.real, to_body.imag]
    row += [math.log(2 * lens.fx / lens.width) * 2 if (lens := observation.intrinsics) else 0.0]
    row += [wave(math.tau * ahead.real / length) for length in WAVELENGTHS for wave in (math.sin, math.cos)]

    level, up = AXES.get(intent.direction, (0, 0)) if intent.verb == "move" else (0, 0)
    stated = intent.verb == "move" and intent.distance is not None
    to_go = ((intent.distance or 0.0) * level - ahead) * cmath.exp(-1j * turned) * stated
    row += [*_near_and_far(to_go), math.tanh((intent.distance or 0.0) * up - risen) * stated]
    to_turn = (
        SENSE.get(intent.direction, 1.0) * intent.angle - turned if intent.verb == "turn" and intent.angle else 0.0
    )
    row += [math.tanh(3 * to_turn), math.tanh(to_turn / 3)]
    for amount, done in ((intent.seconds, seconds), (intent.height, height), (intent.ceiling, height)):
        row += [0.0, 0.0] if amount is None else [math.tanh(amount - done), math.tanh((amount - done) / 4)]
    return np.array(row, dtype=float)


def _near_and_far(offset: complex) -> list[float]:
    """A level offset twice, each shortened but not turned: one shows centimetres, and the other metres."""
    near, far = 2 * offset / (0.7 + abs(offset)), 3 * offset / (8.0 + abs(offset))
    return [near.real, near.imag, far.real, far.imag]


def _soft(number: float) -> float:
    return 3 * math.tanh(number / 3)
