"""From a table whose columns are known to a track."""

from typing import Any

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.logs import sense, trajectory
from flyproof.scenarios.logs.choosing import choose_vehicle, words_of
from flyproof.scenarios.logs.earth import above_first, from_fixes
from flyproof.scenarios.logs.frames import EAST_NORTH_UP, FRAMES, NED
from flyproof.scenarios.logs.log import LogOptions, Signal, Track
from flyproof.scenarios.logs.table import Table
from flyproof.scenarios.logs.text import dji
from flyproof.scenarios.logs.text.clock import read_clock
from flyproof.scenarios.logs.text.columns import Layout
from flyproof.scenarios.logs.text.titles import SCALES
from flyproof.scenarios.logs.units import METRES, RADIANS, symbol, symbols

QUATERNION = ("qx", "qy", "qz", "qw")
HELICAL = ("rx", "ry", "rz")  # the axis of rotation, times the angle
LEGAL_CEILING = 120.0  # m; an altitude that never comes below this is above the sea, not the ground


class Samples:
    """A table's rows, read by role."""

    def __init__(self, source: str, text: str, layout: Layout, options: LogOptions) -> None:
        self.layout, self.columns, self.options = layout, layout.columns, options
        wanted = [column.index for column in self.columns.values()]
        self.table = Table(source, text, layout.header, wanted, untidy=True, decimal_mark=options.decimal_mark)
        self.units = {**layout.units, **options.units}
        self.topic = layout.topic
        if "vehicle" in self.columns:
            self._keep_one_vehicle()

    def _keep_one_vehicle(self) -> None:
        cells = self.table.texts(self.columns["vehicle"].index)
        names = list(dict.fromkeys(filter(None, cells)))
        if len(names) > 1 or self.options.vehicle is not None:
            self.topic = choose_vehicle(self.table.source, names, self.options.vehicle)
            self.table.keep([row for row, cell in enumerate(cells) if cell == self.topic])

    def has(self, *roles: str) -> bool:
        return all(role in self.columns and not self.table.is_blank(self.columns[role].index) for role in roles)

    def unit(self, role: str) -> str:
        """By the column's title, or else by the options or the format. Empty if nothing says."""
        scale, unit = SCALES.get(role, RADIANS), self.columns[role].unit
        if unit and unit not in scale:
            place = f"{self.table.source}, line {self.layout.header.line}"
            raise InputError(f"{place}: unknown unit {unit!r} for {role}; choose from {symbols(scale)}")
        return unit or self.units.get("length" if scale is METRES else "angle" if scale is RADIANS else "", "")

    def values(self, role: str) -> Floats:
        """In metres or radians, if the column has a unit."""
        factor = 1.0 if role in QUATERNION else SCALES.get(role, RADIANS).get(self.unit(role), 1.0)
        return self.table.numbers(self.columns[role].index, missing=True) * factor

    def track(self) -> Track:
        layout = self.layout
        is_field = words_of(self.topic).split("_")[0] in ("", "field", "pose", "transform")  # and so names nothing
        words = layout.format if is_field else f"{layout.format}, {self.topic}"
        track = Track(words, "", np.empty(0), np.empty(0), layout.frame, layout.frame_assumed, nose=layout.nose)
        track.no_heading, track.sparse, track.fault = layout.no_heading, layout.sparse, self.table.fault
        self._place(track)
        track.time, clock = read_clock(
            self.table, self.columns, track.position, self.options.units.get("time"), layout.units.get("time")
        )
        track.own_clock = layout.format in ("CSV", "TUM", "trajectory.csv")
        lengths = [self.unit(role) for role in layout.position if role not in ("lat", "lon")]
        track.length_assumed = not any(lengths)
        shown = dict.fromkeys(symbol(unit, METRES) or "m (assumed)" for unit in lengths)
        angle = self._orient(track)
        track.units = ", ".join(filter(None, [clock, *shown, angle]))
        track.columns = self._other_fields(track, angle)
        if self.has("voltage", "current"):
            volts, amperes = (
                self.table.readings(self.columns[role].index)
                * SCALES[role].get(self.columns[role].unit or unit, np.nan)
                for role, unit in (("voltage", "v"), ("current", "a"))
            )
            track.batteries = list(filter(None, [Signal.of(track.time, np.abs(volts * amperes))]))
        if layout.format == "Airdata CSV" and layout.position[-1] == "up":
            if descent := self.columns.get("descent"):
                track.climb = -self.table.readings(descent.index) * SCALES["descent"].get(descent.unit, np.nan)
            return dji.with_landing(track)
        return track

    def _place(self, track: Track) -> None:
        *across, upright = self.layout.position
        height = self.values(upright) * (-1 if upright == "down" else 1)
        if across == ["x", "y"] or not across:
            zeros = np.zeros(len(height))
            track.position = np.column_stack([*map(self.values, across), height] if across else [zeros, zeros, height])
            track.frame_assumed &= upright == "z"
            if upright == "down":
                track.frame, track.position = FRAMES["frd"], track.position * [1, 1, -1]
            if track.frame_assumed and self._frame_id_says_ned():
                track.frame, track.frame_assumed = NED, False
            return
        track.frame, track.frame_assumed = NED, False
        if across == ["north", "east"]:
            north, east = map(self.values, across)
            track.position = np.column_stack([north, east, -height])
            if upright != "down":
                track.frame, track.position = EAST_NORTH_UP, np.column_stack([east, north, height])
            return
        latitude, longitude = map(self._degrees, across)
        known = height[np.isfinite(height + latitude) & (latitude != 0)]
        is_ros = self.layout.units.get("length") == "m"
        if upright == "amsl" or (upright == "alt" and (is_ros or (known > LEGAL_CEILING).all())):
            height = above_first(height, latitude)
            track.notes.append(f"z is measured from the first altitude, {known[:1].sum():.2f} m")
        track.position, track.origin = from_fixes(latitude, longitude, height)

    def _frame_id_says_ned(self) -> bool:
        names = self.table.texts(self.columns["frame_id"].index)[:1] if "frame_id" in self.columns else []
        return any({"ned", "frd"} & set(words_of(name).split("_")) for name in names)

    def _degrees(self, role: str) -> Floats:
        column = self.columns[role]
        values = self.table.numbers(column.index, missing=True)
        if RADIANS.get(column.unit) == 1.0:
            return np.degrees(values)
        if (np.abs(values) > 1e4).any():  # MAVLink's integers, which come with heights in millimetres
            if not self.unit(self.layout.position[-1]):
                reason = "latitude is in units of 1e-7 degrees, so the height may not be in metres"
                raise InputError(f"{self.table.source}: {reason}; give --units mm or --units m")
            return values / 1e7
        return values

    def _orient(self, track: Track) -> str:
        """Fill in the attitude, and give the unit of its angles."""
        is_geodetic = self.layout.position[0] == "lat"
        if self.has(*QUATERNION) and not is_geodetic:
            track.quaternion = np.column_stack([self.values(role) for role in QUATERNION])
            lost = (track.quaternion == 0).all(axis=1) & (track.position == 0).all(axis=1)
            track.position[lost & track.quaternion.any()] = np.nan  # a tracker that writes zeros for what it cannot see
            track.nose = "z" if self.layout.format == "EuRoC" and self.layout.header.names[8:] else track.nose
            if np.nansum(np.abs(track.quaternion)) and not (self.has("yaw") and self.columns["yaw"].unit):
                return ""
        elif self.has(*HELICAL):
            turn = np.column_stack([self.values(role) for role in HELICAL])
            half = np.linalg.norm(turn, axis=1, keepdims=True) / 2
            track.quaternion = np.hstack([turn / 2 * np.sinc(half / np.pi), np.cos(half)])
            return symbol(self.unit("rx"), RADIANS) or "rad (assumed)"
        frame = self.options.frame if self.options.frame is not None and track.frame_assumed else track.frame
        role = next((role for role in ("yaw", "heading") if self.has(role)), None)
        if role is None:
            return ""
        if role == "heading" and not frame.compass:
            title = self.layout.header.names[self.columns[role].index]
            track.no_heading = f"{title} may be a compass's; if it runs from x towards y, give --columns 'yaw={title}'"
            return ""
        track.yaw, unit = self.values(role), symbol(self.unit(role), RADIANS)
        if not unit:
            known = np.isfinite(track.time + track.yaw + track.position.sum(axis=1))
            level = track.position[known] @ frame.matrix.T
            told = sense.angle_unit(track.yaw[known], track.time[known], level) if known.any() else "rad"
            track.yaw, track.yaw_assumed = track.yaw * RADIANS[told or "rad"], told is None
            unit = f"{told} (by its values)" if told else "rad (assumed)"
        if role == "yaw" and frame == EAST_NORTH_UP:
            role = self._which_way(track)
        if role == "heading" and frame.matrix[2, 2] > 0:  # clockwise from north, in a frame with z up
            track.yaw = np.pi / 2 * (frame == EAST_NORTH_UP) - track.yaw
        return unit

    def _which_way(self, track: Track) -> str:
        """Beside north, east and up, a yaw may run from east, as in ROS, or from north, as a compass's heading does."""
        assert track.yaw is not None
        if any(entry.lower().startswith("yaw") for entry in self.options.columns):
            return "yaw"
        title = self.layout.header.names[self.columns["yaw"].index]
        east_first = self.columns["east"].index < self.columns["north"].index
        track.which_way = (
            f"give --columns 'heading={title}' if it runs clockwise from north, or 'yaw={title}' if from east to north"
        )
        return "yaw" if east_first else "heading"

    def _other_fields(self, track: Track, angle: str) -> dict[str, Any]:
        """Those of trajectory.csv. A few empty cells are filled in from their neighbours."""
        upright = (self.options.frame or track.frame).axes == "x,y,z"
        skipped = {"yaw"} | (set() if upright and track.quaternion is None else {"roll", "pitch"})
        names = (*trajectory.NUMBERS, *trajectory.FLAGS, *trajectory.TEXTS)
        columns = {name: self.columns[name].index for name in names if name in self.columns and name not in skipped}
        fields = trajectory.optional_fields(self.table, columns, missing=True)
        for name in [name for name in trajectory.NUMBERS if name in fields]:
            unit = self.unit(name) or (angle.partition(" ")[0] if name in trajectory.ANGLES else "")
            values = fields.pop(name) * SCALES[name].get(unit, 1.0)
            if (known := ~np.isnan(values)).any():
                rows = np.arange(len(values))
                fields[name] = values[np.maximum.accumulate(np.where(known, rows, known.argmax()))]
        return fields
