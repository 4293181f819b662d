"""ROS 1 bags, ROS 2 bags and MCAP files. Only the messages of the few topics that are needed are decoded."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from flyproof.core.errors import InputError, import_extra
from flyproof.core.frames import Floats
from flyproof.scenarios.logs import px4
from flyproof.scenarios.logs.choosing import choose_topic, listed, refuse_unmatched, words_of
from flyproof.scenarios.logs.earth import above_first, from_fixes
from flyproof.scenarios.logs.frames import NED, Z_UP
from flyproof.scenarios.logs.log import LogOptions, Signal, Track
from flyproof.scenarios.logs.transforms import pose_in_root

ROS1, MCAP, SQLITE = b"#ROSBAG V2.0", b"\x89MCAP", b"SQLite format 3\0"


def _pose(position: str, orientation: str) -> tuple[str, ...]:
    return (*(f"{position}.{axis}" for axis in "xyz"), *(f"{orientation}.{axis}" for axis in "xyzw"))


TRANSFORM = _pose("transform.translation", "transform.rotation")
POSES = {
    "PoseStamped": _pose("pose.position", "pose.orientation"),
    "Odometry": _pose("pose.pose.position", "pose.pose.orientation"),
    "PoseWithCovarianceStamped": _pose("pose.pose.position", "pose.pose.orientation"),
    "TransformStamped": TRANSFORM,
    "Pose": _pose("position", "orientation"),
    "PointStamped": ("point.x", "point.y", "point.z"),
    "NavSatFix": ("latitude", "longitude", "altitude", "status.status"),
}
PX4_TOPICS = {"VehicleLocalPosition": px4.POSITION, "VehicleOdometry": px4.POSITION} | {
    name.title().replace("_", ""): name for name in px4.FIELDS
}
RANKS = dict.fromkeys([*POSES, "VehicleLocalPosition", "VehicleOdometry"], 0)
RANKS |= {"Pose": 1, "PointStamped": 1, "NavSatFix": 2, "TFMessage": 3, "tfMessage": 3}
ON_GROUND = 1


def read_bag(path: Path, is_ros1: bool, options: LogOptions) -> Track:
    """`path` is a file, or a ROS 2 bag's folder."""
    library = import_extra("rosbags.rosbag1" if is_ros1 else "rosbags.rosbag2", "logs")
    try:
        with library.Reader(path) as reader:
            return Bag(str(path), reader, is_ros1).track(options)
    except InputError:
        raise
    except Exception as error:  # a damaged file surfaces as the library's own errors, SQLite's, struct's and more
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        cut = "; if recording was cut off, `rosbag reindex`, `ros2 bag reindex` or `mcap recover` mends it"
        raise InputError(f"{path}: not a readable ROS bag: {reason.rstrip('.')}{cut}") from error


class Bag:
    """An open bag."""

    def __init__(self, source: str, reader: Any, is_ros1: bool) -> None:
        from rosbags.typesys import Stores, get_typestore

        self.source, self.reader, self.is_ros1 = source, reader, is_ros1
        self.kinds = {one.topic: one.msgtype.rpartition("/")[2] for one in reader.connections if one.msgcount}
        self._store = lambda known: get_typestore(Stores.LATEST if known else Stores.EMPTY)

    def track(self, options: LogOptions) -> Track:
        ranks = {name: RANKS[kind] for name, kind in self.kinds.items() if kind in RANKS and "tf_static" not in name}
        ranks |= {name: 4 for name in ranks if "fmu_in_" in words_of(name)}  # sent to the autopilot
        if not ranks:
            raise InputError(f"{self.source}: no topic holds a pose, odometry, a fix or tf: {listed(self.kinds)}")
        topic = choose_topic(self.source, ranks, options)
        words = f"ROS {1 if self.is_ros1 else 2} bag, {topic}"
        kind = self.kinds[topic]
        if kind.lower() == "tfmessage":
            child, frame_id, rows, ahead = self._from_tf(topic, options)
            words = f"{words}, {child} in {frame_id}"
        else:
            refuse_unmatched(self.source, options, topic)
            if kind in PX4_TOPICS:
                return self._from_px4(words, topic)
            frame_id, rows, ahead = self._rows(topic, POSES[kind])
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]  # in order of their stamps, and each once
        track = Track(words, "ns, m", rows[:, 0], rows[:, 1:4], Z_UP, frame_assumed=True)
        if kind == "NavSatFix":
            latitude = np.where(rows[:, 4] < 0, np.nan, rows[:, 1])
            position, origin = from_fixes(latitude, rows[:, 2], above_first(rows[:, 3], latitude))
            track = replace(track, position=position, origin=origin, frame=NED, frame_assumed=False)
        elif {"ned", "frd"} & set(words_of(f"{topic} {frame_id}").split("_")):
            track.frame = NED
        track.quaternion = rows[:, 4:] if rows.shape[1] == 8 else None
        self._add_sensors(track, topic, ahead)
        return track

    def _add_sensors(self, track: Track, topic: str, ahead: float) -> None:
        """MAVROS's. They are timed by their arrival, since their stamps may be on another clock than the pose's."""
        if states := self._beside(topic, "ExtendedState"):
            rows = self._rows(states, ("landed_state",), stamped=False)[1]
            track.landed = Signal.of(rows[:, 0] + ahead, np.where(rows[:, 1] > 0, rows[:, 1] == ON_GROUND, np.nan))
        if track.landed is not None and (imu := self._beside(states or topic, "Imu")) and "mavros" in imu:
            rows = self._rows(imu, ("linear_acceleration.z",), stamped=False)[1]
            track.lift = Signal.of(rows[:, 0] + ahead, rows[:, 1])
        if battery := self._beside(topic, "BatteryState"):
            rows = self._rows(battery, ("voltage", "current"), stamped=False)[1]
            track.batteries += filter(None, [Signal.of(rows[:, 0] + ahead, np.abs(rows[:, 1] * rows[:, 2]))])

    def _beside(self, topic: str, kind: str) -> str | None:
        """The topic of this kind that is the same vehicle's: the nearest in the tree of names."""

        def shared(name: str) -> int:
            pairs = zip(name.strip("/").split("/"), topic.strip("/").split("/"), strict=False)
            return next((depth for depth, (ours, its) in enumerate(pairs) if ours != its), len(name))

        names = sorted((name for name, its in self.kinds.items() if its == kind), key=lambda n: (-shared(n), len(n)))
        return names[0] if len(names) == 1 or (names and shared(names[0])) else None

    def _messages(self, topic: str) -> Iterator[tuple[float, Any]]:
        """Each with the time at which it was recorded."""
        from rosbags.typesys import get_types_from_idl, get_types_from_msg

        connections = [one for one in self.reader.connections if one.topic == topic]
        kind, definition = connections[0].msgtype, connections[0].msgdef.data
        store = self._store(not definition)
        if "IDL: " in definition:
            for part in definition.split("=" * 80 + "\n")[1:]:
                store.register(get_types_from_idl(part.partition("\n")[2]))
        elif definition:
            store.register(get_types_from_msg(definition, kind))
        elif kind not in store.fielddefs:  # before Iron, a .db3 file holds no definitions
            return
        decode = store.deserialize_ros1 if self.is_ros1 else store.deserialize_cdr
        for _, recorded, data in self.reader.messages(connections):
            yield recorded / 1e9, decode(data, kind)

    def _rows(self, topic: str, fields: tuple[str, ...], stamped: bool = True) -> tuple[str, Floats, float]:
        """The frame, rows of a time and the fields, and by how much those times are ahead of the bag's clock."""
        read, values, frame_id = attrgetter(*fields, fields[0]), array("d"), ""
        for recorded, message in self._messages(topic):
            header = getattr(message, "header", None)
            frame_id = header.frame_id if header else ""
            values.extend((recorded, _seconds(header) if header else 0.0, *read(message)[:-1]))
        rows = np.reshape(values, (-1, 2 + len(fields)))
        # A stamp says when the vehicle was there, but some publishers leave it at zero or never change it.
        if not stamped or not rows[:, 1].all() or len(np.unique(rows[:, 1])) < len(rows) / 2:
            rows[:, 1] = rows[:, 0]
        return frame_id, rows[:, 1:], float(np.median(rows[:, 1] - rows[:, 0])) if len(rows) else 0.0

    def _from_tf(self, topic: str, options: LogOptions) -> tuple[str, str, Floats, float]:
        read, parents, ahead = attrgetter(*TRANSFORM), {}, {}
        values: dict[str, array[float]] = defaultdict(lambda: array("d"))
        for name in (name for name in (topic, f"{topic}_static") if name in self.kinds):
            for recorded, message in self._messages(name):
                for link in message.transforms:
                    child = link.child_frame_id.lstrip("/")
                    parents[child] = link.header.frame_id.lstrip("/")
                    ahead[child] = (_seconds(link.header) or recorded) - recorded
                    if name == topic or child not in values:
                        values[child].extend((_seconds(link.header) or recorded, *read(link)))
        links = {child: (parents[child], np.reshape(rows, (-1, 8))) for child, rows in values.items()}
        asked = None if options.vehicle and words_of(options.vehicle) in words_of(topic) else options.vehicle
        child, root, rows = pose_in_root(self.source, links, asked)
        return child, root, rows, min((ahead[name] for name in links if len(links[name][1]) > 1), key=abs)

    def _from_px4(self, words: str, topic: str) -> Track:
        others = {name: self._beside(topic, kind) for kind, name in PX4_TOPICS.items() if name != px4.POSITION}
        topics = {name: self._px4_topic(its, name) for name, its in (others | {px4.POSITION: topic}).items() if its}
        if not topics[px4.POSITION]:
            raise InputError(
                f"{self.source}: the bag does not define the messages of {topic}; record it as MCAP, which does, "
                "or score the vehicle's own .ulg file"
            )
        return px4.track_of(words, {name: [fields] for name, fields in topics.items() if fields})

    def _px4_topic(self, topic: str, name: str) -> px4.Topic:
        values: dict[str, array[float]] = defaultdict(lambda: array("d"))
        for _, message in self._messages(topic):
            values["time"].append(message.timestamp / 1e6)
            for key in px4.FIELDS[name]:
                stem, _, index = key.rpartition("_")
                if index.isdigit() and hasattr(message, stem):
                    values[key].append(getattr(message, stem)[int(index)])
                elif hasattr(message, key):
                    values[key].append(getattr(message, key))
        order = np.argsort(values["time"], kind="stable") if values else None
        return {key: np.array(column)[order] for key, column in values.items()}


def _seconds(header: Any) -> float:
    return float(header.stamp.sec + header.stamp.nanosec / 1e9)
