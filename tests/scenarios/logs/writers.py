"""One flight, written as each program writes it. Rotations come from scipy and packets from the formats' libraries."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pymap3d
from scipy.spatial.transform import Rotation

HOME = (47.3977419, 8.5455938, 488.0)
EPOCH = 1_700_000_000
FLIP = np.array([1, -1, -1])  # x north, y west, z up to north-east-down


@dataclass
class Flown:
    """In the task's frame. `filler` is the number of 100-byte messages of no interest to write with each sample."""

    time: np.ndarray
    position: np.ndarray
    yaw: np.ndarray
    filler: int = 0

    @property
    def velocity(self):
        return np.diff(self.position, axis=0, append=self.position[-1:]) / (self.time[1] - self.time[0])

    @property
    def landed(self):
        """As a detector says it: two seconds late."""
        return (self.position[:, 2] == 0) & (np.interp(self.time - 2, self.time, self.position[:, 2]) == 0)

    @property
    def turn(self):
        return Rotation.from_euler("z", self.yaw[:, None])

    @property
    def compass(self):
        return np.angle(np.exp(-1j * self.yaw))

    @property
    def fixes(self):
        return np.column_stack(pymap3d.ned2geodetic(*(self.position * FLIP).T, *HOME))


def mission(rate=20, laps=1.0, filler=0):
    """From the ground at the origin: up 1.5 m, round a pole at (2, 0) while facing it, and down at 0.5 m/s."""
    circling = 14 * laps
    time = np.arange(round((circling + 13) * rate) + 1) / rate
    angle = 2 * np.pi * np.clip(time - 5, 0, circling) / 14
    height = np.interp(time, [1, 4, circling + 6, circling + 9], [0, 1.5, 1.5, 0]).round(9)
    return Flown(time, np.column_stack([2 - 2 * np.cos(angle), -2 * np.sin(angle), height]), angle, filler)


def table(path, header, *columns, delimiter=",", above=""):
    cells = [
        [f"{value:.9f}" if isinstance(value, float) else str(value) for value in np.asarray(column).tolist()]
        for block in columns
        for column in (block.T if np.ndim(block) == 2 else [block])
    ]
    rows = [delimiter.join(row) for row in zip(*cells, strict=True)]
    path.write_text(above + "\n".join([header, *rows] if header else rows) + "\n")
    return path


def ticks(flown, per_second, start=0):
    return np.rint(flown.time * per_second).astype(np.int64) + start * per_second


def same(flown, value):
    return np.full(len(flown.time), value)


def plain(folder, flown):
    return table(folder / "plain.csv", "t,x,y,z,yaw_rad", flown.time, flown.position, flown.yaw)


def north_east_down(folder, flown):
    header = "time_s,north_m,east_m,down_m,yaw_deg"
    return table(folder / "ned.csv", header, flown.time, flown.position * FLIP, np.degrees(flown.compass))


def east_north_up(folder, flown):
    x, y, z = flown.position.T
    turn = (Rotation.from_euler("z", np.pi / 2) * flown.turn).as_quat()
    return table(folder / "enu.csv", "time,east,north,up,qx,qy,qz,qw", flown.time, -y, x, z, turn)


def tum(folder, flown):
    return table(folder / "tum.txt", "", flown.time + EPOCH, flown.position, flown.turn.as_quat(), delimiter=" ")


def euroc(folder, flown):
    """The sensor's x is up and its z is forward."""
    turn = flown.turn * Rotation.from_matrix([[0, 0, 1], [0, -1, 0], [1, 0, 0]])
    header = "#timestamp, " + ", ".join(
        [f"p_RS_R_{a} [m]" for a in "xyz"] + [f"q_RS_{a} []" for a in "wxyz"] + [f"v_RS_R_{a} [m s^-1]" for a in "xyz"]
    )
    columns = ticks(flown, 10**9, EPOCH), flown.position, turn.as_quat(scalar_first=True), flown.velocity
    return table(folder / "euroc.csv", header, *columns)


def airsim(folder, flown):
    header = "VehicleName TimeStamp POS_X POS_Y POS_Z Q_W Q_X Q_Y Q_Z ImageFile".replace(" ", "\t")
    turn = flown.turn.inv().as_quat(scalar_first=True)
    columns = same(flown, "Drone1"), ticks(flown, 1000, EPOCH), flown.position * FLIP, turn, same(flown, "a.png")
    return table(folder / "airsim_rec.txt", header, *columns, delimiter="\t")


def motive(folder, flown):
    above = (
        "Format Version,1.23,Take Name,take,Export Frame Rate,20.000000,Rotation Type,Quaternion,"
        "Length Units,Millimeters,Coordinate Space,Global\n\n"
        f",Type{',Rigid Body' * 7}{',Marker' * 3}\n,Name{',drone' * 7}{',drone:Marker1' * 3}\n,ID{',1' * 10}\n"
        f",{',Rotation' * 4}{',Position' * 6}\n"
    )
    position = 1000 * flown.position[:, [0, 2, 1]] * [1, 1, -1]
    turn = Rotation.from_euler("y", flown.yaw[:, None]).as_quat()
    columns = np.arange(len(flown.time)), flown.time, turn, position, position + 90
    return table(folder / "take.csv", "Frame,Time (Seconds),X,Y,Z,W,X,Y,Z,X,Y,Z", *columns, above=above)


def vicon(folder, flown):
    above = f"Objects\n{1 / flown.time[1]:g}\n,,Global Angle drone:drone,,,,,\n"
    header = "Frame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n,,rad,rad,rad,mm,mm,mm"
    columns = np.arange(len(flown.time)) + 1, same(flown, 0), flown.turn.as_rotvec(), 1000 * flown.position
    return table(folder / "vicon.csv", header, *columns, above=above)


def airdata(folder, flown):
    header = "time(millisecond),latitude,longitude,height_above_takeoff(feet),altitude_above_seaLevel(feet), "
    fixes, compass = flown.fixes, np.degrees(flown.compass) % 360
    columns = ticks(flown, 1000), fixes[:, :2], flown.position[:, 2] / 0.3048, fixes[:, 2] / 0.3048, compass
    return table(folder / "airdata.csv", header + "compass_heading(degrees)", *columns)


def rostopic(folder, flown):
    fields = ["header.stamp", "header.frame_id", *(f"pose.position.{a}" for a in "xyz")]
    header = ",".join(["%time", *(f"field.{name}" for name in fields + [f"pose.orientation.{a}" for a in "xyzw"])])
    stamps = ticks(flown, 10**9, EPOCH)
    arrived = stamps // 10**8 * 10**8 + 10**8  # in bursts
    columns = arrived, stamps, same(flown, "map"), flown.position, flown.turn.as_quat()
    return table(folder / "rostopic.csv", header, *columns)


def plotjuggler(folder, flown):
    """A row has the values of one topic."""
    fields = [f"orientation/{a}" for a in "wxyz"] + [f"position/{a}" for a in "xyz"]
    topics = "local_position/pose", "setpoint_position/local"
    header = ",".join(["__time", *(f"/mavros/{topic}/pose/{field}" for topic in topics for field in fields)])
    poses = np.hstack([flown.turn.as_quat(scalar_first=True), flown.position])
    rows = [
        f"{EPOCH + time:.6f},{','.join(map(str, pose))},,,,,,,\n{EPOCH + time + 0.01:.6f},,,,,,,,1,0,0,0,9,9,9"
        for time, pose in zip(flown.time, poses, strict=True)
    ]
    (folder / "plotjuggler.csv").write_text("\n".join([header, *rows]) + "\n")
    return folder / "plotjuggler.csv"


def px4_topics(flown):
    stamps = ticks(flown, 10**6, 20)
    local = dict(zip("xyz", (flown.position * FLIP).T, strict=True))
    local |= {"vz": -flown.velocity[:, 2], "heading": flown.compass, "xy_valid": 1, "z_valid": 1}
    return {
        "vehicle_local_position": {"timestamp": stamps, **local, "ref_lat": HOME[0], "ref_lon": HOME[1]},
        "vehicle_land_detected": {"timestamp": stamps, "landed": flown.landed},
        "battery_status": {"timestamp": stamps, "voltage_v": 15.0, "current_a": 12.0},
    }


def write_ulog(path, topics, filler=0):
    """`topics` are columns by name; a single value stands for a column of it. name[1] is an array's element."""

    def message(kind, body):
        return struct.pack("<HB", len(body), ord(kind)) + body

    definitions, subscriptions, rows = [message("F", b"filler:uint64_t timestamp;uint8_t[87] data;")], [], []
    for number, (name, columns) in enumerate(topics.items()):
        types = {key: "<u8" if key == "timestamp" else "<f8" if key.startswith("ref_") else "<f4" for key in columns}
        fields = {}
        for key, dtype in types.items():
            stem, _, index = key.rstrip("]").partition("[")
            c_type = {"<u8": "uint64_t", "<f8": "double", "<f4": "float"}[dtype]
            fields[stem] = f"{c_type}{f'[{int(index) + 1}]' if index else ''} {stem};"
        definitions.append(message("F", f"{name}:{''.join(fields.values())}".encode()))
        subscriptions.append(message("A", struct.pack("<BH", 0, number) + name.encode()))
        data = np.zeros(len(columns["timestamp"]), list(types.items()))
        for key, values in columns.items():
            data[key] = values
        padding = message("D", struct.pack("<H", 99) + bytes(95)) * filler * (number == 0)
        rows += [(int(row[0]), message("D", struct.pack("<H", number) + row.tobytes()), padding) for row in data]
    subscriptions.append(message("A", struct.pack("<BH", 0, 99) + b"filler"))
    with path.open("wb") as file:
        file.write(b"ULog\x01\x12\x35\x01" + bytes(8) + b"".join(definitions + subscriptions))
        file.writelines(body + padding for _, body, padding in sorted(rows, key=lambda row: row[0]))
    return path


def ulog(folder, flown):
    topics = px4_topics(flown)
    if flown.filler:  # a real log has its accelerometer at 200 Hz, among the other fields of that topic
        stamps = np.arange(20 * 10**6, topics["battery_status"]["timestamp"][-1], 5000)
        others = {f"other[{index}]": 0.0 for index in range(7)}
        lift = {f"accelerometer_m_s2[{index}]": -9.81 * (index == 2) for index in range(3)}
        topics["sensor_combined"] = {"timestamp": stamps, **others, **lift}
    return write_ulog(folder / "log.ulg", topics, flown.filler)


def ulog2csv(folder, flown):
    from pyulog.ulog2csv import convert_ulog2csv

    convert_ulog2csv(str(ulog(folder, flown)), None, str(folder), ",", None, None)
    return folder / "log_vehicle_local_position_0.csv"


def ardupilot_messages(flown):
    """Each as a name and its values. The second core is 5 m out, and the first is the primary."""
    was_landed = True
    for stamp, place, velocity, yaw, landed in zip(
        ticks(flown, 10**6, 20), flown.position * FLIP, flown.velocity, flown.compass, flown.landed, strict=True
    ):
        for core in (0, 1):
            yield "XKF1", (stamp, core, round(np.degrees(yaw) % 360, 2), -velocity[2], *(place + 5 * core))
            yield "XKF4", (stamp, core, 0b111111, 0)
        yield "BAT", (stamp, 0, 15.0, 12.0)
        if landed != was_landed:
            yield "EV", (stamp, 18 if landed else 28)
        was_landed = landed


ARDUPILOT = {
    "XKF1": ("QBCffff", "TimeUS,C,Yaw,VD,PN,PE,PD"),
    "XKF4": ("QBIb", "TimeUS,C,SS,PI"),
    "BAT": ("QBff", "TimeUS,Inst,Volt,Curr"),
    "EV": ("QB", "TimeUS,Id"),
    "FILL": ("ZNNB", "A,B,C,D"),
}


def ardupilot_bin(folder, flown):
    codes = {
        name: "<" + types.replace("C", "H").replace("Z", "64s").replace("N", "16s")
        for name, (types, _) in ARDUPILOT.items()
    }
    marks = {name: b"\xa3\x95" + bytes([number]) for number, name in enumerate(ARDUPILOT, start=1)}
    with (folder / "00000001.BIN").open("wb") as file:
        own = (128, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns")
        listed = [(marks[name][2], struct.calcsize(codes[name]) + 3, name, *ARDUPILOT[name]) for name in ARDUPILOT]
        for number, size, *texts in (own, *listed):
            file.write(b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", number, size, *map(str.encode, texts)))
        for name, values in ardupilot_messages(flown):
            values = (*values[:2], round(values[2] * 100), *values[3:]) if name == "XKF1" else values
            file.write(marks[name] + struct.pack(codes[name], *values))
            file.write((marks["FILL"] + bytes(97)) * flown.filler * (name == "BAT"))
    return folder / "00000001.BIN"


def ardupilot_log(folder, flown):
    lines = ["FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns"]
    lines += [f"FMT, 1, 1, {name}, {types}, {columns}" for name, (types, columns) in ARDUPILOT.items()]
    lines += [", ".join([name, *map(str, values)]) for name, values in ardupilot_messages(flown)]
    (folder / "00000001.log").write_text("\r\n".join(lines))
    return folder / "00000001.log"


def tlog(folder, flown, systems=(1,), local=True):
    from pymavlink.dialects.v20 import common

    links = [common.MAVLink(None, system, 1) for system in systems]
    filler = links[0].encapsulated_data_encode(1, [1] * 78 + [0] * 175).pack(links[0])
    with (folder / "flight.tlog").open("wb") as file:
        columns = ticks(flown, 1000, 20), flown.position * FLIP, flown.fixes, flown.velocity, flown.compass
        for boot, place, fix, velocity, yaw, landed in zip(*columns, flown.landed, strict=True):
            arrived = struct.pack(">Q", EPOCH * 10**6 + boot * 1000)
            for index, link in enumerate(links):
                whole = [round(value) for value in (*fix * [1e7, 1e7, 1e3], -1000 * place[2], 0, 0, -100 * velocity[2])]
                messages = [
                    link.local_position_ned_encode(boot, *(place + 5 * index), 0, 0, -velocity[2])
                    if local
                    else link.global_position_int_encode(boot, *whole, 65535),
                    link.attitude_encode(boot, 0, 0, yaw, 0, 0, 0),
                    link.extended_sys_state_encode(0, 1 if landed else 2),
                    link.sys_status_encode(0, 0, 0, 0, 15000, 1200, 50, 0, 0, 0, 0, 0, 0),
                ]
                file.writelines(arrived + message.pack(link) for message in messages)
            file.write((arrived + filler) * flown.filler)
    return folder / "flight.tlog"


def tlog_of_fixes(folder, flown):
    return tlog(folder, flown, local=False)


def bag(folder, flown, storage="ros1", topics=("/mavros/local_position/pose",)):
    """The topic /tf gives the pose in two steps, through an odometry frame that is turned and moved."""
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC if storage == "ros1" else Stores.LATEST)
    store.register(get_types_from_msg("std_msgs/Header header\nuint8 landed_state", "mavros_msgs/msg/ExtendedState"))
    if storage == "ros1":
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"))
        path, encode = folder / "flight.bag", store.serialize_ros1
        writer = rosbag1.Writer(path)
    else:
        path, encode = folder / storage, store.serialize_cdr
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    kinds = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}

    def header(stamp, frame):
        stamp = store.types["builtin_interfaces/msg/Time"](stamp // 10**9, stamp % 10**9)
        return kinds["Header"](*[0] * (storage == "ros1"), stamp, frame)

    def link(stamp, parent, child, place, turn):
        transform = kinds["Transform"](kinds["Vector3"](*place), kinds["Quaternion"](*turn))
        return kinds["TransformStamped"](header(stamp, parent), child, transform)

    odometry = Rotation.from_euler("z", 1.0)
    inner = zip(odometry.inv().apply(flown.position - 3), (odometry.inv() * flown.turn).as_quat(), strict=True)
    columns = ticks(flown, 10**9, EPOCH).tolist(), flown.position, flown.turn.as_quat(), inner, flown.landed
    connections = {}
    with writer:

        def write(topic, stamp, message, count=1):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            data = bytes(encode(message, message.__msgtype__))
            for _ in range(count):
                writer.write(connections[topic], stamp + 30_000_000, data)

        for stamp, place, turn, relative, landed in zip(*columns, strict=True):
            for topic in topics:
                if topic == "/tf":
                    outer = link(stamp, "map", "odom", (3, 3, 3), odometry.as_quat())
                    message = kinds["TFMessage"]([outer, link(stamp, "odom", "base_link", *relative)])
                else:
                    pose = kinds["Pose"](kinds["Point"](*place), kinds["Quaternion"](*turn))
                    message = kinds["PoseStamped"](header(stamp, "map"), pose)
                write(topic, stamp, message)
            write("/mavros/extended_state", stamp, kinds["ExtendedState"](header(stamp, ""), 1 if landed else 2))
            if flown.filler:  # bags are large by their images, not by their count of messages
                write("/camera", stamp, kinds["String"]("x" * 100 * flown.filler))
    return path


def ros1_bag(folder, flown):
    return bag(folder, flown)


def ros2_bag(folder, flown):
    return bag(folder, flown, "sqlite3")


def mcap(folder, flown):
    return next(bag(folder, flown, "mcap").glob("*.mcap"))


def tf_bag(folder, flown):
    return bag(folder, flown, "mcap", ("/tf",))


def px4_bag(folder, flown):
    from rosbags import rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.EMPTY)
    with rosbag2.Writer(folder / "px4", version=8, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        for name, columns in px4_topics(flown).items():
            kind = f"px4_msgs/msg/{name.title().replace('_', '')}"
            store.register(get_types_from_msg("\n".join(f"float64 {key}" for key in columns), kind))
            connection = writer.add_connection(f"/fmu/out/{name}", kind, typestore=store)
            for row in np.column_stack(np.broadcast_arrays(*columns.values())):
                writer.write(connection, int(row[0]) * 1000, store.serialize_cdr(store.types[kind](*row), kind))
    return folder / "px4"


TEXT = (plain, north_east_down, east_north_up, tum, euroc, airsim, motive, vicon, airdata, rostopic, plotjuggler)
BINARY = (ulog, ardupilot_bin, tlog, ros1_bag, ros2_bag, mcap)
WRITERS = {write.__name__: write for write in (*TEXT, *BINARY, ulog2csv, ardupilot_log, tlog_of_fixes, tf_bag, px4_bag)}


def write_all(folder: Path, flown: Flown) -> dict[str, Path]:
    paths = {}
    for name, write in WRITERS.items():
        (folder / name).mkdir()
        paths[name] = write(folder / name, flown)
    return paths
