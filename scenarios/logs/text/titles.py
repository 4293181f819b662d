"""What a column's title says: which quantity it holds, of which topic or object, and in which unit."""

import re
from functools import lru_cache
from typing import NamedTuple

from flyproof.scenarios.logs import trajectory, units
from flyproof.scenarios.logs.choosing import words_of

FULL_WIDTH_BRACKETS = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")  # as East Asian keyboards type them
GROUP = r"(?:(?P<group>.*)_)?"
TRACKED = r"(?P<group>field|(?:.*_)?(?:pose|drone|uav|cf|robot|quad|stateestimate|est|estimate|gt|groundtruth|true"
TRACKED += r"|actual|mocap|vicon|local|world|odom)\d*)"
POSITION = r"(?:pos|position|translation|point|location|loc|p|p_rs_r)"
ROTATION = r"(?:q|q_rs|quat|quaternion|orientation|ori|rotation|rot|att)"
CLOCK = r"(?:t|time|timestamp|time_stamp|elapsed|elapsed_time|time_elapsed|flight_?time|sim_time|osd_flytime|time_boot)"

PATTERNS = (  # the first that fits gives the role; of two columns with one role, the earlier pattern wins
    *((name, name) for name in (*trajectory.NUMBERS, *trajectory.FLAGS, *trajectory.TEXTS)),
    ("stamp_s", GROUP + r"stamp_secs?|secs"),
    ("stamp_ns", GROUP + r"stamp_(?:nsecs?|nanosec)|nsecs|nanosec"),
    ("t", r"t"),
    ("t", r"time"),
    ("t", CLOCK + r"|time_since_[a-z]+|seconds_since_[a-z]+"),
    ("t", r"date_?time(?:_utc)?|utc|time_utc|utc_time|date|clock|epoch|unix_time|ros_time|rosbagtimestamp"),
    ("stamp", GROUP + r"stamp"),
    ("{}", r"(?P<axis>[xyz])"),
    ("{}", r"[tp]?(?P<axis>[xyz])(?:_?(?:pos|position|coord|coordinate))?"),
    ("{}", GROUP + POSITION + r"_?(?P<axis>[xyz])"),
    ("{}", GROUP + r"(?:pos|position)_0?(?P<index>[012])"),
    ("{}", TRACKED + r"_(?P<axis>[xyz])"),
    ("q{}", GROUP + ROTATION + r"_?(?P<axis>[xyzw])"),
    ("q{}", GROUP + r"q_?0?(?P<wxyz>[0123])"),
    ("north", GROUP + r"(?:north|northing|pos_?n|position_n|pn)|n"),
    ("east", GROUP + r"(?:east|easting|pos_?e|position_e|pe)|e"),
    ("down", GROUP + r"(?:down|pos_?d|position_d|pd)|d"),
    ("lat", GROUP + r"(?:lat|latitude)"),
    ("lon", GROUP + r"(?:lon|lng|long|longitude)"),
    ("up", GROUP + r"(?:height_above_take_?off|rel(?:ative)?_?(?:alt|altitude|height)|alt_rel|relhomealt|up)|u"),
    ("up", GROUP + r"(?:height|ascent)"),
    ("amsl", GROUP + r"(?:altitude_above_sea_?level|(?:alt|altitude|h)_?a?msl|abs(?:olute)?_?(?:alt|altitude)|amsl)"),
    ("alt", GROUP + r"(?:alt|altitude)"),
    ("yaw", GROUP + r"(?:yaw|psi)(?:_angle)?"),
    ("heading", GROUP + r"(?:compass_heading|compass_hdg)"),
    ("heading", GROUP + r"(?:heading|hdg)"),
    ("tilt", r"gimbal_pitch"),
    ("descent", r"zspeed"),
    ("voltage", r"(?:batt?(?:ery)?_)?(?:voltage|volt)|vbat"),
    ("current", r"(?:batt?(?:ery)?_)?(?:current|curr)"),
    ("vehicle", r"(?:vehicle|drone|uav|robot|agent)_?(?:name|id)?|sysid|(?:.*_)?child_frame_id"),
    ("frame_id", GROUP + r"frame_id"),
)
COMPILED = [(role, re.compile(pattern)) for role, pattern in PATTERNS]
LENGTHS = ("x", "y", "z", "north", "east", "down", "up", "amsl", "alt", *trajectory.DISTANCES)
SCALES = (
    dict.fromkeys(("t", "stamp"), units.SECONDS)
    | dict.fromkeys(LENGTHS, units.METRES)
    | dict.fromkeys((*trajectory.ANGLES, "heading", "lat", "lon"), units.RADIANS)
    | {"voltage": units.VOLTS, "current": units.AMPERES, "energy": units.WATT_HOURS, "descent": units.SPEEDS}
)
WAYS = {"x_north": "north", "y_east": "east", "z_down": "down", "z_up": "up", "x_east": "x", "y_north": "y"}
POINTED = re.compile(f"({'|'.join(WAYS)})(?:_([a-z]+))?")
RATES = re.compile(r"(^|_)(v|vel|velocity|speed|acc|accel|acceleration|rate|twist|gimbal|wind|std|var|sigma|max)(_|$)")


class Title(NamedTuple):
    role: str  # such as "t", "x", "qw", "north" or "lat"
    group: str  # the words that come before, such as a topic; columns of one group belong together
    unit: str
    rank: int  # of two titles with one role, the lower is meant
    frame: str  # "ned" or "enu", if the title says so


def name_and_unit(cell: str) -> tuple[str, str]:
    """Splits a title such as "yaw (deg)", "yaw [deg]", "x/m" or "x in m" into its words and its unit."""
    cell = cell[:300].translate(FULL_WIDTH_BRACKETS)
    split = re.fullmatch(r"(.+?)[ _]*[(\[]([^()\[\]]*)[)\]]", cell) or re.fullmatch(r"(.+?)(?: in |, | ?°$)(.*)", cell)
    if not split or split[2].isdigit() or split[2] in ("x", "y", "z", "w"):
        return words_of(cell), ""
    return words_of(split[1]), "°" if cell.endswith("°") else split[2].strip()


@lru_cache(maxsize=4096)
def read_title(cell: str) -> Title | None:
    """None for a column that means nothing here."""
    if not re.search(r"[a-df-z]|^e$|^e\W", cell):  # numbers are the commonest cells by far
        return None
    name, unit = name_and_unit(cell)
    if pointed := POINTED.fullmatch(f"{name}_{words_of(unit)}".rstrip("_")):
        name, unit = WAYS[pointed[1]], pointed[2] or ""
    words = name.split("_")
    frame = next((word for word in (*words, unit) if word in ("ned", "enu")), "")
    if frame:
        name, unit = "_".join(word for word in words if word != frame), unit.replace(frame, "")
    readings = [(name, unit)]
    if not unit:
        suffixed = re.fullmatch(r"(?:(.*)_|(time|timestamp)(?=[mun]s$))?([^_\d]+)(_\d)?", name)
        readings += [((suffixed[1] or suffixed[2] or "t") + (suffixed[4] or ""), suffixed[3])] if suffixed else []
    for rest, suffix in readings:
        for rank, (role, pattern) in enumerate(COMPILED):
            if not (match := pattern.fullmatch(rest)):
                continue
            parts = match.groupdict()
            axis = "xyz"[int(parts["index"])] if "index" in parts else parts.get("axis")
            role = role.format("wxyz"[int(parts["wxyz"])] if "wxyz" in parts else axis)
            is_unit = suffix == unit or (suffix in SCALES.get(role, ()) and (rest != "t" or len(name) > 2))
            if is_unit and not RATES.search(parts.get("group") or ""):
                return Title(role, parts.get("group") or "", suffix, rank, frame)
    return None
