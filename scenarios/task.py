"""A task: the geometry that a flight is judged against. World frame; metres and seconds unless named."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, NonNegativeFloat, PositiveFloat, model_validator

from flyproof.scenarios.files import Settings


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the lower end first")
    return span


def _not_zero(vector: tuple[float, ...]) -> tuple[float, ...]:
    if not any(vector):
        raise ValueError("a direction cannot be all zeros")
    return vector


def _forward_in_time(track: tuple[tuple[float, float, float], ...]) -> tuple[tuple[float, float, float], ...]:
    if any(later[0] <= earlier[0] for earlier, later in pairwise(track)):
        raise ValueError("its times must increase")
    return track


Point = tuple[float, float]
Span = Annotated[tuple[float, float], AfterValidator(_ordered)]
PositiveSpan = Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_ordered)]
DistanceSpan = Annotated[tuple[NonNegativeFloat, PositiveFloat], AfterValidator(_ordered)]
LevelDirection = Annotated[tuple[float, float], AfterValidator(_not_zero)]
Direction = Annotated[tuple[float, float, float], AfterValidator(_not_zero)]
Angle = Annotated[float, Field(gt=0, le=180)]
Share = Annotated[float, Field(ge=0, le=1)]
Track = Annotated[tuple[tuple[float, float, float], ...], Field(min_length=1), AfterValidator(_forward_in_time)]
"""Rows of [seconds since the flight's first sample, x, y]. The target stands still before and after them."""


class BaseStage(Settings):
    """One thing to do."""

    check: str
    name: str | None = None  # what it is done to, such as "blue drum 2", for reasons and maps
    stop: bool = False  # come to a halt when it is done
    stop_speed: PositiveFloat = 0.3  # m/s over half a second; any slower has stopped
    instead_of: int | None = Field(default=None, ge=0)  # for a look-alike: the index of the stage that it rivals


class Orbit(BaseStage):
    """Fly a circle round a point, seen from above. The lap is judged about its own centre."""

    check: Literal["orbit"] = "orbit"
    center: Point
    radius: PositiveFloat | PositiveSpan  # of the circle fitted to the lap
    direction: Literal["clockwise", "counterclockwise", "either"]
    degrees: float = Field(default=360.0, ge=180)  # a straight line can sweep less
    height: Span | None = None  # world z, all through the lap
    facing_deg: Angle | None = None  # largest angle between the heading and the point, all through the lap
    band: PositiveFloat = 0.5  # the radius may be out by the larger of this and
    band_share: Share = 0.25  # this share of it
    off_center_share: Share = 0.75  # of the lap's radius, by which its centre may miss the point
    roundness: Share = 0.07  # of its radius, by which the lap may be out of round
    shortfall_deg: float = Field(default=15.0, ge=0, lt=180)
    reverse_deg: NonNegativeFloat = 60.0
    overshoot_deg: NonNegativeFloat | None = 120.0


class Traverse(BaseStage):
    """Fly through an opening: a rectangle (`width`, `height`) or a hoop (`radius`). Also a gap between two things."""

    check: Literal["traverse"] = "traverse"
    center: tuple[float, float, float]
    normal: Direction  # the way to fly
    width: PositiveFloat | None = None  # level
    height: PositiveFloat | None = None
    radius: PositiveFloat | None = None
    clearance: NonNegativeFloat = 0.2  # kept from every side
    depth: PositiveFloat = 0.25  # a crossing runs from this far on one side of the plane to this far on the other

    @model_validator(mode="after")
    def _is_one_opening(self) -> Self:
        if self.radius is not None and self.width is None and self.height is None:
            half_size = self.radius
        elif self.radius is None and self.width is not None and self.height is not None:
            half_size = min(self.width, self.height) / 2
            if not any(self.normal[:2]):
                raise ValueError("only a hoop (radius) may have a vertical normal")
        else:
            raise ValueError("give width and height, or radius alone")
        if half_size <= self.clearance:
            raise ValueError(f"a clearance of {self.clearance:g} m leaves nothing of the opening")
        return self


class Pass(BaseStage):
    """Fly by an object. `left` keeps it on the vehicle's right, looking at it from the stage's first position."""

    check: Literal["pass"] = "pass"
    center: Point
    side: Literal["left", "right"]
    min_offset: NonNegativeFloat = 0.5
    max_offset: PositiveFloat = 5.0
    height: Span | None = None  # world z at every crossing of the abeam line
    beyond: PositiveFloat = 1.0

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.min_offset >= self.max_offset:
            raise ValueError("min_offset must be less than max_offset")
        return self


class Land(BaseStage):
    """Touch down gently on a surface and stay."""

    check: Literal["land"] = "land"
    center: tuple[float, float, float]  # of the surface
    radius: PositiveFloat
    contact_height: PositiveFloat = 0.15  # how far the logged position may be from the surface when on it
    max_descent: PositiveFloat = 0.75  # m/s
    max_across: PositiveFloat = 0.5  # m/s
    max_bounce: NonNegativeFloat = 0.1
    rest: PositiveFloat = 1.0  # s in contact at the end
    airborne: PositiveFloat = 0.5  # s out of contact before a contact is a touchdown
    speed_window: PositiveFloat = 0.2  # s over which the speeds are averaged


class Turn(BaseStage):
    """Turn on the spot."""

    check: Literal["turn"] = "turn"
    direction: Literal["left", "right"]
    degrees: PositiveFloat
    tolerance_deg: PositiveFloat = 15.0  # or a third of `degrees`, if that is less
    reverse_deg: NonNegativeFloat = 30.0
    drift: PositiveFloat = 0.5
    rise: PositiveFloat | None = None  # how far its height may change, if not `drift`
    slowed: PositiveFloat = 0.1  # after another stage, the turn begins once the vehicle moves less than this in 0.5 s
    steady_deg: PositiveFloat = 5.0  # a smaller change of heading is not turning


class Move(BaseStage):
    """Fly straight from the stage's first position."""

    check: Literal["move"] = "move"
    # A word is relative to the heading at the start of the stage; a vector is in the world frame.
    direction: Literal["forward", "back", "left", "right", "up", "down"] | Direction
    distance: PositiveFloat | PositiveSpan  # a range when the words give none; `tolerance` does not widen it
    tolerance: PositiveFloat = 0.5  # or `tolerance_share` of the distance if more; never over a third of it
    tolerance_share: Share = 0.15
    corridor: PositiveFloat = 0.5  # how far it may stray from the line, plus
    spread_deg: float = Field(default=5.0, ge=0, le=45)  # a cone that widens with the distance flown
    rise: PositiveFloat | None = None  # how far a level move's height may change; None: within the corridor
    heading: Literal["any", "keep", "along"] = "any"  # keep: as at the start, all the way; along: ends facing the move
    heading_deg: Angle = 20.0
    nose_first: Share = 0.0  # of the distance, flown facing the way it goes
    facing: Point | None = None  # a point to face from when it sets out
    facing_deg: Angle = 45.0
    reverse: NonNegativeFloat = 1.0  # how far it may fall back from the furthest it has reached

    @model_validator(mode="after")
    def _can_face_the_move(self) -> Self:
        vertical = self.direction in ("up", "down") or self.direction[:2] == (0, 0)
        if (self.heading == "along" or self.nose_first) and vertical:
            raise ValueError("heading cannot be along a vertical move")
        return self


class Reach(BaseStage):
    """Come to a place or an object, seen from above, and stop there. With `stop: false` it is a waypoint."""

    check: Literal["reach"] = "reach"
    center: Point | None = None
    track: Track | None = None  # in place of `center`, for a target that moves
    radius: PositiveFloat  # the furthest from it that counts
    min_radius: NonNegativeFloat = 0.0
    # From the centre towards the side to be on. The near side is the one on which the stage began.
    side: LevelDirection | Literal["near"] | None = None
    side_deg: Angle = 45.0
    height: Span | None = None  # world z
    facing_deg: Angle | None = None  # largest angle between the heading and the target
    in_view: bool = False  # the flight's `target_in_view` must hold on arrival
    search: bool = False  # the target has to be found, so what is flown with it out of view is no detour
    stop: bool = True

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if (self.center is None) == (self.track is None):
            raise ValueError("give either center or track")
        if self.min_radius >= self.radius:
            raise ValueError("min_radius must be less than radius")
        return self


class Lane(BaseStage):
    """Join a line at its first point and keep to it up to its last, seen from above: a floor marking or an aisle."""

    check: Literal["lane"] = "lane"
    points: tuple[Point, ...] = Field(min_length=2, max_length=200)
    half_width: PositiveFloat = 0.75
    entry: PositiveFloat = 1.5  # it is joined within this distance of the first point
    finish: PositiveFloat = 1.0  # and finished within this distance of the last
    height: Span | None = None  # world z, once joined

    @model_validator(mode="after")
    def _points_differ(self) -> Self:
        if any(first == second for first, second in pairwise(self.points)):
            raise ValueError("points repeats a point")
        return self


class Shape(BaseStage):
    """Weave across the straight line from start to end, at any size: one bend is an arc, two an S, more a slalom."""

    check: Literal["shape"] = "shape"
    bends: int = Field(default=2, ge=1, le=20)
    first: Literal["left", "right", "either"] = "either"  # the side of the line on which the first bend lies
    curve: Literal["left", "right", "either"] = "either"  # the way that the first bend turns
    sets_out: Literal["left", "right", "either"] = "either"  # the side of its first heading to which it first swings
    forward_deg: Angle | None = None  # largest angle between that heading and the line
    amplitude: PositiveFloat = 0.3  # a bend gets this far from the line,
    amplitude_share: Share = 0.05  # or this share of the line's length if that is more
    min_length: PositiveFloat = 2.0  # from start to end
    drift: PositiveFloat = 1.0  # in height


class Follow(BaseStage):
    """Stay with a moving target for `duration` seconds, seen from above."""

    check: Literal["follow"] = "follow"
    track: Track
    duration: PositiveFloat
    distance: DistanceSpan = (1.0, 5.0)
    height: Span | None = None  # world z
    facing_deg: Angle = 45.0  # stands in for "in view" where the flight has no `target_in_view`
    catch_up: NonNegativeFloat = 3.0  # s at the start that are not judged
    in_range: Share = 0.8  # of the time
    in_view: Share = 0.6  # 0 leaves the view unjudged
    behind: Share = 0.0  # of the time that the target moves
    max_lost: PositiveFloat = 5.0  # s on end out of range or out of view
    max_lost_at_end: NonNegativeFloat = 2.0

    @model_validator(mode="after")
    def _leaves_time(self) -> Self:
        if self.catch_up >= self.duration:
            raise ValueError("catch_up must be less than duration")
        return self


class Custom(BaseStage):
    """A check of the user's own: `function(flight, **settings)` returns a list of conditions."""

    check: Literal["custom"] = "custom"
    use: str = Field(pattern=r"^\w+(\.\w+)*:\w+$")  # module:function
    settings: dict[str, JsonValue] = Field(default_factory=dict)


Stage = Annotated[
    Orbit | Traverse | Pass | Land | Turn | Move | Reach | Lane | Shape | Follow | Custom, Field(discriminator="check")
]


class Rules(Settings):
    """The standing rules. Even without them, a flight whose `ending` is a fault fails."""

    time_limit: PositiveFloat  # s by which it must have come to rest; waiting for the policy does not count
    duration: PositiveFloat | None = None  # if set, the flight lasts this long and standing still does not end it
    landing_surface: str | None = None  # the name of the one object that may be touched
    person_distance: NonNegativeFloat = 0.5
    detour: PositiveFloat | None = 5.0  # m that it may fly after the task, or out of its way to a stage; None: any
    detour_share: NonNegativeFloat = 0.25  # of the direct way to a stage, allowed on top of that


class Task(Settings):
    """Stages to do in order, and the same deeds on look-alike objects, which must be left undone."""

    instruction: str | None = None
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=100)
    look_alikes: tuple[Stage, ...] = Field(default=(), max_length=100)  # give each a `name`
    rules: Rules | None = None

    @model_validator(mode="after")
    def _rivals_exist(self) -> Self:
        for look_alike in self.look_alikes:
            index = look_alike.instead_of
            if index is not None and (index >= len(self.stages) or self.stages[index].check != look_alike.check):
                raise ValueError(f"a look-alike has instead_of: {index}, which is no {look_alike.check} stage")
        return self
