"""The things seen so far, in the odometry frame. Each picture's are matched to them and averaged in."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from flyproof.agents.mission.surroundings import seen_through
from flyproof.agents.vision.percept import CLASS_SIZES, KIND, PRINTED, TRAIT_COLUMNS, Percept, Things
from flyproof.agents.vocabulary import KINDS
from flyproof.core.frames import Floats
from flyproof.envs.observation import Odometry

WORKER, FORKLIFT = KINDS.index("worker"), KINDS.index("forklift")
NEW = 9.0  # the cost of a match above which a thing is another one
DRIFT = 0.012  # of odometry, in m for each m flown
WALK = 0.9  # m/s by which a mover may stray from where it was heading
COAST = 1.2  # s for which a mover that is out of sight is taken to keep its course
LOST = 10.0  # s after which it is forgotten
MOST = 120
HEIGHTS = np.arange(-2.0, 6.0, 0.35)  # z
BEFORE = 1.6, 1.5  # m ahead and to either side, within which the vehicle is before a thing
_STARTS = np.cumsum([0, *CLASS_SIZES[:-1]])

LANDMARK = np.dtype(
    [
        ("at", complex),
        ("top", float),
        ("doubt", float),  # m
        ("velocity", complex),
        ("facing", complex),
        ("size", float, 2),  # radius and height
        ("classes", float, PRINTED.stop),
        ("evidence", float, len(CLASS_SIZES)),  # how much each of its classes rests on
        ("belief", float),  # rises when it is seen, and falls when it should have been
        ("first_seen", float),
        ("last_seen", float),
        ("swept", float),  # rad that the vehicle has flown round it in this stage, counter-clockwise
        ("closest", float),  # m that it has come in this stage
        ("faced", float, len(HEIGHTS)),  # s for which it has flown before it in this stage, at each height
    ]
)


class Landmarks:
    def __init__(self) -> None:
        self.rows = np.zeros(0, LANDMARK)
        self._time, self._flown, self._at = 0.0, 0.0, 0j

    def begin_stage(self) -> None:
        self.rows["swept"], self.rows["closest"], self.rows["faced"] = 0.0, np.inf, 0.0

    def update(self, percept: Percept, odometry: Odometry, time: float, orbit_reach: float) -> None:
        """Flying round a thing counts only within `orbit_reach` of it."""
        rows, here = self.rows, complex(*odometry.position[:2])
        moving, passed = _mobility(rows["classes"]), time - self._time
        rows["at"] += rows["velocity"] * passed * (self._time - rows["last_seen"] < COAST)
        rows["doubt"] += DRIFT * (odometry.path_length - self._flown) + WALK * passed * moving
        near = np.abs(rows["at"] - here) < orbit_reach
        rows["swept"] += near * np.angle((here - rows["at"]) * np.conj(self._at - rows["at"]))
        ahead = (rows["at"] - here) * np.exp(-1j * odometry.yaw)
        before = (ahead.real > 0.3) & (ahead.real < BEFORE[0]) & (np.abs(ahead.imag) < BEFORE[1])
        rows["faced"][before] += passed * at_height(odometry.position[2])
        self._time, self._flown, self._at = time, odometry.path_length, here

        seen = placed(percept.things, odometry, time)
        old, new = _matches(rows, seen)
        middles = np.column_stack([rows["at"].real, rows["at"].imag, rows["top"] - rows["size"][:, 1] / 2])
        optical = (middles - odometry.camera_position) @ odometry.camera_rotation
        missed = seen_through(percept, optical, -0.5 - rows["size"][:, 0]) & (np.abs(optical[:, 2] - 4.0) < 3.0)
        missed[old] = False
        rows["belief"] -= missed * (1 - 0.7 * moving)
        rows[old] = _merged(rows[old], seen[new])
        kept = (rows["belief"] > 0) & ((moving < 0.5) | (time - rows["last_seen"] < LOST))
        rows = np.concatenate([rows[kept], np.delete(seen, new)])
        distances = np.abs(rows["at"] - here)
        rows["closest"] = np.minimum(rows["closest"], distances)
        self.rows = rows if len(rows) <= MOST else rows[np.argsort(distances - rows["belief"])[:MOST]]


def at_height(z: float) -> Floats:
    """How near it is to each of `HEIGHTS`, from 1 down to 0."""
    return (1 - np.abs(HEIGHTS - z) / 0.35).clip(min=0)


def _mobility(classes: Floats) -> Floats:
    """Most forklifts stand still."""
    return classes[:, WORKER] + 0.45 * classes[:, FORKLIFT]


def placed(things: Things, odometry: Odometry, time: float) -> np.ndarray:
    rows = np.zeros(len(things.tops), LANDMARK)
    tops = things.tops @ odometry.camera_rotation.T + odometry.camera_position
    rows["at"], rows["top"] = tops[:, 0] + 1j * tops[:, 1], tops[:, 2]
    rows["facing"] = things.facing @ (odometry.camera_rotation[0] + 1j * odometry.camera_rotation[1])
    rows["doubt"], rows["size"], rows["classes"] = things.doubt + 0.02, things.sizes, things.classes
    # A sure reading of a large picture outweighs many guesses from afar.
    sureness = np.maximum.reduceat(things.classes, _STARTS, axis=1)
    rows["evidence"] = sureness**3 * np.minimum(things.pixels[:, None] / 40, 1.0) ** 2 + 1e-6
    rows["belief"], rows["closest"] = 2.0 * (1 - things.classes[:, 0]), np.inf
    rows["first_seen"] = rows["last_seen"] = time
    return rows


def _matches(known: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of each pair that is one thing."""
    spread = np.minimum(known["doubt"], 2.0)[:, None] + seen["doubt"] + 0.1 + 0.12 * seen["size"][:, 0]
    apart = np.abs(known["at"][:, None] - seen["at"]) ** 2 + (known["top"][:, None] - seen["top"]) ** 2 / 2
    cost = apart / spread**2 + 2 * np.log(spread / 0.2).clip(min=0)
    roots, others = np.sqrt(known["classes"]), np.sqrt(seen["classes"])
    for columns in (KIND, *TRAIT_COLUMNS, PRINTED):
        cost -= 1.5 * np.log(roots[:, columns] @ others[:, columns].T + 0.03)
    old, new = linear_sum_assignment(np.minimum(cost, NEW))
    same = cost[old, new] < NEW
    return old[same], new[same]


def _merged(known: np.ndarray, seen: np.ndarray) -> np.ndarray:
    gain = known["doubt"] ** 2 / (known["doubt"] ** 2 + seen["doubt"] ** 2)
    step, passed = gain * (seen["at"] - known["at"]), np.maximum(seen["last_seen"] - known["last_seen"], 0.1)
    moves = _mobility(known["classes"]) > 0.3
    # A noisy place says little about speed.
    velocity = known["velocity"] * (passed < COAST) + step / passed * (0.2 / (0.2 + seen["doubt"])) * 0.9
    known["velocity"] = moves * velocity / np.maximum(np.abs(velocity) / 2.5, 1.0)
    known["at"] += step
    known["top"] += gain * (seen["top"] - known["top"])
    known["size"] += np.minimum(gain, 0.5)[:, None] * (seen["size"] - known["size"])
    # A gate is seen from behind after flying through it, and keeps the front that it showed first.
    facing = seen["facing"] * np.where((seen["facing"] * known["facing"].conj()).real < 0, -1, 1)
    known["facing"] += gain * (facing - known["facing"])
    # The errors of two pictures from one place are much the same, so they do not average away.
    known["doubt"] = np.maximum(known["doubt"] * np.sqrt(1 - gain), np.minimum(known["doubt"], 0.7 * seen["doubt"]))
    known["evidence"] = np.minimum(known["evidence"], 4.0) + seen["evidence"]
    known["classes"] += (seen["evidence"] / known["evidence"]).repeat(CLASS_SIZES, 1) * (
        seen["classes"] - known["classes"]
    )
    known["belief"], known["last_seen"] = np.minimum(known["belief"] + seen["belief"], 12.0), seen["last_seen"]
    return known
