"""Motions that name no object. The opposite of each goes the other way."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from flyproof.core.frames import Pose
from flyproof.scenarios.checks.move import MoveCheck
from flyproof.scenarios.checks.shape import ShapeCheck
from flyproof.scenarios.checks.turn import TurnCheck
from flyproof.scenarios.legs.relative import MoveLeg, PauseLeg, TurnLeg, WeaveLeg
from flyproof.scenarios.tasks.generator import StagePair, Step, TaskGenerator
from flyproof.scenarios.tasks.placement import Placement
from flyproof.scenarios.wording import angle_words, length_words, number_word, synonyms

Side = Literal["left", "right"]
Way = Literal["forward", "back", "left", "right", "up", "down"]
Sides = Annotated[tuple[Side, ...], Field(min_length=1)]
Lengths = Annotated[tuple[Annotated[float, Field(ge=0.5, le=15)], ...], Field(min_length=1)]

SIGN = {"left": 1.0, "right": -1.0}
OTHER_SIDE: dict[Side, Side] = {"left": "right", "right": "left"}
CONTRARY: dict[Way, Way] = {
    "forward": "back",
    "back": "forward",
    "left": "right",
    "right": "left",
    "up": "down",
    "down": "up",
}
_AXES = {
    "forward": (1, 0, 0),
    "back": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
USUAL_MOVE = 2.5  # m that the reference flies when the words give no distance
OPEN_MOVE = (1.0, 8.0)  # what passes then
SHORT = 5.0  # m; the most that is "a little" or "a few metres"
UNSTATED_RISE = 1.2  # m of height that a level motion may gain or lose before it is another motion
WEAVE = (0.7, 2.5)  # m to each side, and along each bend, that the reference flies


class FreeTask(TaskGenerator):
    """Base of the stages that need only open floor."""

    ENDS_AT_REST: ClassVar = True

    def cannot_follow(self, previous: TaskGenerator) -> str | None:
        return None if previous.ENDS_AT_REST else "it is measured from where the stage before it comes to rest"

    def draw_start(self, placement: Placement, height: float) -> Pose:
        return placement.anywhere(height, margin=2.0)


class MoveTask(FreeTask):
    """Base of the straight moves."""

    directions: tuple[Way, ...]
    metres: Lengths | None  # those to draw from; None: the words give no distance

    SLOTS: ClassVar = ("direction", "verb", "distance")
    DEMANDS: ClassVar[tuple[str, ...]] = ("stop", "heading", "level", "short")
    FACES_THE_WAY: ClassVar[bool] = False

    @model_validator(mode="after")
    def _has_a_distance_to_state(self) -> Self:
        if self.metres is None and "distance" in self.wording.slots():
            raise ValueError("the wording has {distance}: give metres, or a wording without it")
        return self

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("direction", "verb"), *([("distance",)] if self.metres else [])]

    def plan(self, placement: Placement) -> StagePair:
        way, metres = placement.pick(self.directions), placement.pick(self.metres) if self.metres else None
        return StagePair(self._step(way, metres), self._step(CONTRARY[way], metres))

    def _step(self, way: Way, metres: float | None) -> Step:
        check = MoveCheck(direction=way, distance=metres or OPEN_MOVE, rise=max(UNSTATED_RISE, (metres or 0) / 2))
        on_demand: dict[str, dict[str, Any]] = {"heading": {"heading": "keep"}, "level": {"rise": None}}
        if self.FACES_THE_WAY:  # "turn left and fly on" gives no angle; "move to the left" does, with room for an arc
            check = check.model_copy(update={"heading": "along", "spread_deg": 45.0})
            on_demand = {"square": {"spread_deg": 15.0}, "nose": {"nose_first": 0.5}}
        if not metres:
            on_demand["short"] = {"distance": (OPEN_MOVE[0], SHORT)}
        forward, left, up = (share * (metres or USUAL_MOVE) for share in _AXES[way])
        leg = MoveLeg(forward, left, up, math.atan2(left, forward) if self.FACES_THE_WAY else 0.0)
        slots = {"direction": synonyms(way), "verb": synonyms(f"go {way}"), "distance": length_words(metres or 0)}
        return Step((check,), (leg,), slots, on_demand=on_demand)


class ForwardTask(MoveTask):
    task: Literal["forward"] = "forward"
    directions: tuple[Literal["forward", "back"], ...] = Field(("forward",), min_length=1)
    metres: Lengths | None = (1, 1.5, 2, 2.5, 3, 4, 5, 6)


class TranslateTask(MoveTask):
    task: Literal["translate"] = "translate"
    directions: Sides = ("left", "right")
    metres: Lengths | None = (1, 1.5, 2, 2.5, 3, 4)


class VerticalTask(MoveTask):
    task: Literal["vertical"] = "vertical"
    directions: tuple[Literal["up", "down"], ...] = Field(("up", "down"), min_length=1)
    metres: Lengths | None = (1,)


class ForwardTurnTask(MoveTask):
    task: Literal["forward-turn"] = "forward-turn"
    directions: Sides = ("left", "right")
    metres: Lengths | None = None

    DEMANDS: ClassVar = ("stop", "square", "nose", "short")
    FACES_THE_WAY: ClassVar = True


class RotateTask(FreeTask):
    task: Literal["rotate"] = "rotate"
    directions: Sides = ("left", "right")
    degrees: tuple[Annotated[float, Field(ge=20, le=720)], ...] = Field((45, 90, 135, 180), min_length=1)

    SLOTS: ClassVar = ("direction", "sense", "angle")
    DEMANDS: ClassVar = ("stop", "spot")

    def cannot_follow(self, previous: TaskGenerator) -> str | None:
        return None  # the check waits until the vehicle has slowed

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("direction", "sense"), ("angle",)]

    def plan(self, placement: Placement) -> StagePair:
        side, degrees = placement.pick(self.directions), placement.pick(self.degrees)
        return StagePair(self._step(placement, side, degrees), self._step(placement, OTHER_SIDE[side], degrees))

    def _step(self, placement: Placement, side: Side, degrees: float) -> Step:
        sense = "counterclockwise" if side == "left" else "clockwise"
        slots = {"direction": side, "sense": synonyms(sense), "angle": angle_words(degrees)}
        brake = () if placement.at_rest else (PauseLeg(),)
        check, leg = (
            TurnCheck(direction=side, degrees=degrees, rise=UNSTATED_RISE),
            TurnLeg(SIGN[side] * math.radians(degrees)),
        )
        return Step((check,), (*brake, leg), slots, on_demand={"spot": {"rise": None}})


class ShapeTask(FreeTask):
    """An S or a slalom, of any size."""

    task: Literal["shape"] = "shape"
    directions: Sides = ("left", "right")  # of the first bend
    bends: tuple[Annotated[int, Field(ge=2, le=5)], ...] = Field((2,), min_length=1)

    SLOTS: ClassVar = ("shape", "direction", "other_direction")
    DEMANDS: ClassVar = ("stop", "curve", "forward")

    def needed_slots(self) -> list[tuple[str, ...]]:
        return [("shape",), ("direction",)]

    def plan(self, placement: Placement) -> StagePair:
        side, bends = placement.pick(self.directions), placement.pick(self.bends)
        return StagePair(self._step(side, bends), self._step(OTHER_SIDE[side], bends))

    def _step(self, side: Side, bends: int) -> Step:
        count = number_word(bends)
        shape = synonyms("an S") if bends == 2 else f"a (slalom|zigzag|wavy line) (of|with) {count} (bends|curves)"
        slots = {"shape": shape, "direction": side, "other_direction": OTHER_SIDE[side]}
        check, leg = (
            ShapeCheck(bends=bends, sets_out=side, drift=UNSTATED_RISE),
            WeaveLeg(bends, SIGN[side] * WEAVE[0], WEAVE[1]),
        )
        on_demand: dict[str, dict[str, Any]] = {
            "curve": {"curve": side, "sets_out": "either"},
            "forward": {"forward_deg": 65.0},  # an S flown nose first ends well to one side
        }
        return Step((check,), (leg,), slots, berth=2.4, on_demand=on_demand)
