"""land: judged on the logged samples, since contact is known only there."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from flyproof.scenarios.checks.conditions import SLACK, CheckResult, Reading, tightest
from flyproof.scenarios.checks.drawing import Outline, arc
from flyproof.scenarios.checks.gauges import Gauge, fact, measured
from flyproof.scenarios.checks.stages import Judged, rivals
from flyproof.scenarios.checks.trajectory import SPARSE, DenseTrajectory, Mask, first, held_for, latest, point
from flyproof.scenarios.task import Angle, CheckSpec

SIGMAS = 3.5  # standard errors by which a noisy log must be beyond a limit to fail it
PRECISION = 0.06  # m/s: the standard error of speed at which a window of a noisy log is long enough
LONGEST_WINDOW = 1.5  # s
ROCKING = 0.02  # m that a landed vehicle may rise without having left the surface
LAST_DROP = 0.3  # m of an even descent that a sparse log may leave unseen


class LandCheck(CheckSpec):
    """Touch down gently on a surface and stay."""

    check: Literal["land"] = "land"
    center: tuple[float, float, float] | Literal["here"]  # of the surface, or the floor under the stage's start
    radius: PositiveFloat
    yaw_deg: float | None = None  # the heading to land with, counterclockwise from the world's x axis
    yaw_tolerance_deg: Angle = 20.0
    contact_height: PositiveFloat = 0.15  # how far the logged position may be from the surface when on it
    max_descent: PositiveFloat = 0.75  # m/s
    max_across: PositiveFloat = 0.5  # m/s
    max_bounce: NonNegativeFloat = 0.1
    rest: PositiveFloat = 1.0  # s in contact at the end
    airborne: PositiveFloat = 0.5  # s out of contact before a contact is a touchdown
    speed_window: PositiveFloat = 0.2  # s over which the speeds are averaged

    def judge(self, path: DenseTrajectory, begin: int, last: bool) -> CheckResult:
        descent = Descent(self, path, begin)
        if self.yaw_deg is not None:
            path.heading("land")  # a missing column is bad input, however the flight went
        start = int(np.searchsorted(path.logged, begin))
        touchdown = first(descent.touchdowns, start)
        settled = None if touchdown is None else first(descent.rested >= self.rest - SLACK, touchdown)
        final = len(descent.time) - 1 if last or settled is None else settled
        window = slice(start, final + 1)
        across, level = descent.gauges(window)
        height = replace(level.series, name="height")
        if touchdown is None:
            off, above = descent.off_center[-1], descent.above[-1]
            reason = f"never touched down; ended {off:.2f} m from the centre and {above:.2f} m above the surface"
            missing = tuple(fact(name, False, path.time[-1], reason) for name in ("position", "speed", "rest"))
            aids = replace(across.series, name="over it"), height
            return CheckResult(missing, None, aids, "rest" if descent.on_surface[-1] else "position")
        speed, step = descent.speed(touchdown), descent.time[touchdown] - descent.time[touchdown - 1]
        sparse = speed.condition.passed and step > SPARSE + SLACK  # a mean over so long can hide any drop
        if sparse and descent.is_steady(touchdown):
            unseen = descent.above[touchdown - 1] - descent.above[touchdown]
            reason = f"{speed.condition.reason}; samples {step:.1f} s apart cannot show the last {unseen:.2f} m"
            speed = speed._replace(condition=replace(speed.condition, reason=reason))
        elif sparse:
            speed = fact("speed", False, descent.time[touchdown], f"samples {step:.1f} s apart cannot show a touchdown")
        readings = descent.position(window, touchdown), speed, descent.rest(touchdown, final)
        return CheckResult(
            (*readings, *descent.heading(touchdown, final)),
            None if settled is None else int(path.logged[settled]),
            (height,),
            started=int(path.logged[touchdown]),
            ended=int(path.logged[final]),
            unjudged=("speed",) if sparse else (),
            achieved=int(path.logged[touchdown]),
        )

    def surface(self, path: DenseTrajectory, begin: int) -> tuple[float, float, float]:
        """The centre of the place to land on."""
        return (path.xy[begin].real, path.xy[begin].imag, 0.0) if self.center == "here" else self.center

    def outlines(self, path: DenseTrajectory, begin: int, last: bool) -> list[Outline]:
        return [arc(point(self.surface(path, begin)), self.radius, "target")]

    def done_instead(self, stages: list[Judged], path: DenseTrajectory) -> int | None:
        descent = Descent(self, path, 0)
        wrong = descent.touchdowns & descent.on_surface
        for judged in rivals(self, stages):
            assert isinstance(judged.stage, LandCheck)
            real = Descent(judged.stage, path, judged.begin or 0)
            wrong &= ~(real.on_surface & (real.off_center <= descent.off_center))
        touchdown = first(wrong)
        return None if touchdown is None else int(path.logged[touchdown])


class Descent:
    """A flight's samples, measured from one surface."""

    def __init__(self, stage: LandCheck, path: DenseTrajectory, begin: int) -> None:
        self.stage, self.path, center = stage, path, stage.surface(path, begin)
        self.time = path.time[path.logged]
        self.xy = path.xy[path.logged]
        self.off_center = np.abs(self.xy - point(center))
        self.above = path.z[path.logged] - center[2]
        self.leeway = SIGMAS * path.blur
        self.on_surface = self._within(SLACK)
        sensed = path.flight.contact
        touching = self.on_surface if sensed is None else sensed.astype(bool)
        # Contact, once made, lasts until the vehicle is clearly off again.
        made = latest(touching)
        near = self._within(self.leeway) if sensed is None else self.above - self.above[made] <= ROCKING
        self.contact: Mask = touching[made] & (made >= latest(~(touching | near)))
        self.rested = held_for(self.contact, self.time)
        aloft = held_for(~self.contact, self.time)[:-1] + np.diff(self.time)
        arrives = self.contact[1:] & ~self.contact[:-1] & (aloft >= stage.airborne - SLACK)
        self.touchdowns: Mask = np.concatenate([[False], arrives])

    def _within(self, leeway: float) -> Mask:
        stage = self.stage
        return (self.off_center <= stage.radius + leeway) & (np.abs(self.above) <= stage.contact_height + leeway)

    def gauges(self, window: slice) -> tuple[Gauge, Gauge]:
        """From the surface's centre, and from its level."""
        stage, time = self.stage, self.time[window]
        off, level = self.off_center[window], np.abs(self.above[window])
        return (
            Gauge("position", "m", "touched down {} from the centre", time, off, high=stage.radius),
            Gauge(
                "position", "m", "touched down {} off its level", time, level, high=stage.contact_height + self.leeway
            ),
        )

    def position(self, window: slice, touchdown: int) -> Reading:
        across, level = (gauge.at(touchdown - window.start, lasting=True) for gauge in self.gauges(window))
        if across.condition.passed and not level.condition.passed:
            return level
        if self.path.flight.contact is None and self.above[touchdown - 1] <= self.stage.contact_height:
            reason = "came onto the surface from the side or below, not from above"
            return fact("position", False, self.time[touchdown], reason, lasting=True)
        return across

    def speed(self, touchdown: int) -> Reading:
        stage, when, noise = self.stage, self.time[touchdown], self.path.noise
        down, across = self._noisy_speeds(touchdown) if noise else self._speeds(touchdown)
        beyond = " after allowing for the log's noise" if noise else ""
        parts = (
            measured("speed", "m/s", f"landed at {{}} {way}{beyond}", when, speed, high=limit)
            for speed, limit, way in ((down, stage.max_descent, "down"), (across, stage.max_across, "across"))
        )
        return tightest(*(Reading(part, lasting=True) for part in parts))

    def is_steady(self, touchdown: int) -> bool:
        """Whether the last three steps show an even descent, which is followed almost to the surface."""
        rows = slice(max(touchdown - 3, 0), touchdown + 1)
        drops = -np.diff(self.above[rows])
        rates = drops / np.maximum(np.diff(self.time[rows]), SLACK)
        near = len(rates) == 3 and drops[-1] <= LAST_DROP + SLACK
        return bool(near and rates[0] > 0.1 and rates.max() <= 1.25 * rates[:2].min())

    def _speeds(self, touchdown: int) -> tuple[float, float]:
        """The windows before and after the last sample in the air: a sudden stop cannot hide the speed of impact."""
        edges = np.clip(self.time[touchdown - 1] + self.stage.speed_window * np.array([-1, 0, 1]), 0, self.time[-1])
        seconds = np.maximum(np.diff(edges), SLACK)
        down = (-np.diff(np.interp(edges, self.time, self.above)) / seconds).max()
        return down, (np.abs(np.diff(np.interp(edges, self.time, self.xy))) / seconds).max()

    def _noisy_speeds(self, touchdown: int) -> tuple[float, float]:
        """The speeds that the logged samples prove. Short windows show a drop, and long ones a steady descent."""
        down, across = 0.0, 0.0
        # Smoothing dates a hard touchdown late, so windows also end a little before it.
        for end in self.time[touchdown] - np.array([0.0, 0.1, 0.2]):
            for seconds in np.arange(self.stage.speed_window, LONGEST_WINDOW, 0.1):
                rows = slice(*np.searchsorted(self.time, [end - seconds - SLACK, end + SLACK]))
                if rows.stop - rows.start < 2:
                    continue
                offsets = self.time[rows] - self.time[rows].mean()
                spread = max(float(offsets @ offsets), SLACK)
                vx, vy, vz = offsets @ self.path.flight.position[rows] / spread
                error = self.path.noise / np.sqrt(spread)
                down, across = max(down, -vz - SIGMAS * error), max(across, np.hypot(vx, vy) - (SIGMAS + 0.5) * error)
                if error <= PRECISION:
                    break
        return down, across

    def heading(self, touchdown: int, final: int) -> list[Reading]:
        """As it comes to stand, if one is asked for."""
        stage, after = self.stage, slice(touchdown, final + 1)
        if stage.yaw_deg is None:
            return []
        yaw = self.path.heading("land")[self.path.logged[after]]
        askew = np.abs(np.angle(np.exp(1j * (yaw - np.radians(stage.yaw_deg))), deg=True))
        says = "stood {} off the asked heading"
        return [Gauge("heading", "°", says, self.time[after], askew, high=stage.yaw_tolerance_deg).at(-1, lasting=True)]

    def rest(self, touchdown: int, final: int) -> Reading:
        stage, after = self.stage, slice(touchdown, final + 1)
        time, off, rise = self.time[after], self.off_center[after], self.above[after] - self.above[touchdown]
        moves = (
            Gauge("rest", "m", "rose {} after touchdown", time, rise, high=stage.max_bounce + self.leeway).throughout(),
            Gauge("rest", "m", "slid to {} from the centre", time, off, high=stage.radius + self.leeway).throughout(),
        )
        contact = Gauge("rest", "s", "ended with {} in contact", time, self.rested[after], low=stage.rest).at(-1)
        return contact if all(part.condition.passed for part in moves) else tightest(*moves)
