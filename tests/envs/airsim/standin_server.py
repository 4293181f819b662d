"""A strict stand-in for AirSim's RPC server, with the traps of the real one, on an ephemeral loopback port."""

import json
import math
import re
import socket
import threading
from contextlib import suppress
from pathlib import Path

import msgpack
import numpy as np
import standin_wire as wire
from PIL import Image
from scipy.spatial.transform import Rotation
from standin_world import MESHES, TICK, VEHICLE_ORIGIN, Actor, World

NO_REPLY = object()
VEHICLE = "SimpleFlight"


class StandIn:
    """Serves one connection at a time. What the real server would swallow or crash on is added to `misuses`."""

    def __init__(self, dialect="airsim-1.8.1", size=(64, 64), **settings):
        self.dialect, self.size = dialect, size
        self.settings = {"SettingsVersion": 1.2, "SimMode": "Multirotor", "ClockSpeed": 1} | settings
        self.world, self.paused = World(), False
        self.requests, self.misuses = [], []
        self.empty_every = 7  # image calls
        self.hangs_on = None  # a method
        self.disk = Path("/")  # the server can read files only under this
        self._signatures, self._rng = wire.signatures(dialect), np.random.default_rng(0)
        self._used_names, self._image_calls = set(), 0
        self._move = None  # (connection, id, when it ends, when it began)
        self._link = None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.url = f"airsim://127.0.0.1:{self.port}"
        self._closing = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._closing = True
        self.drop()
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.port)).close()  # wakes accept
        self._thread.join()
        self._listener.close()

    def drop(self):
        if self._link is not None:
            with suppress(OSError):
                self._link.shutdown(socket.SHUT_RDWR)

    def _serve(self):
        while not self._closing:
            self._link, unpacker = self._listener.accept()[0], msgpack.Unpacker()
            with self._link, suppress(OSError):
                self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while not self._closing and (received := self._link.recv(1 << 16)):
                    unpacker.feed(received)
                    for _, self._id, method, arguments in reversed(list(unpacker)):  # its threads keep no order
                        self.requests.append((method, arguments))
                        error, result = self._answer(method, arguments)
                        if result is not NO_REPLY:
                            self._reply(self._link, self._id, error, result)

    def _reply(self, link, ticket, error, result):
        result = wire.as_arrays(result) if self.dialect == "colosseum" else result
        if link is self._link:
            link.sendall(msgpack.packb([1, ticket, error, result], use_single_float=True))

    def _answer(self, method, arguments):
        kinds, count = self._signatures.get(method), len(arguments)
        if kinds is None:
            return f"rpclib: server could not find function '{method}' with argument count {count}.", None
        if len(kinds) != count:
            return (
                f"rpclib: client error C0002: Function '{method}' was called with an invalid number of arguments. "
                f"Expected: {count}, got: {len(kinds)}"
            ), None
        if method == self.hangs_on:
            return None, NO_REPLY
        threw = (
            f"rpclib: function '{method}' (called with {count} arg(s)) threw an exception. "
            "The exception contained this information: "
        )
        try:
            arrays = self.dialect == "colosseum"
            values = [wire.read(kind, raw, arrays, self.misuses) for kind, raw in zip(kinds, arguments, strict=True)]
            return None, getattr(self, method)(*values)
        except wire.BadCastError:
            return threw + "std::bad_cast.", None
        except LookupError as error:
            return f"{threw}{error.args[0]}.", None

    def ping(self):
        return True

    def getServerVersion(self):
        return 4 if self.dialect == "cosys-3.3" else 1

    getMinRequiredClientVersion = getServerVersion

    def getSettingsString(self):
        return json.dumps(self.settings)

    def listVehicles(self):
        return [VEHICLE]

    def simPause(self, paused):
        self.paused = paused

    def simIsPaused(self):
        return self.paused

    def simContinueForTime(self, seconds):
        """Counts wall-clock time, of which the physics gets less than all."""
        ticks = round(seconds * self.settings["ClockSpeed"] * self._rng.uniform(0.7, 0.9) / TICK)
        if self._move is not None and (left := math.ceil((self._move[2] - self.world.time) / 1e9 / TICK)) <= ticks:
            self.world.run(left)
            self._end_move(True)
            ticks -= left
        self.world.run(ticks)
        self.paused = True

    def reset(self):
        self._end_move(False)
        self.world.reset()

    def enableApiControl(self, enabled, vehicle):
        self.world.controlled = enabled

    def isApiControlEnabled(self, vehicle):
        return self.world.controlled

    def armDisarm(self, armed, vehicle):
        if self.world.controlled:
            self.world.armed = armed
        return self.world.controlled

    def moveByVelocity(self, north, east, down, duration, drivetrain, yaw, vehicle):
        world = self.world
        if self._move is not None and self._move[3] == world.time:
            self.misuses.append("two moves raced")
        self._end_move(False)
        self._move = self._link, self._id, world.time + duration * 1e9, world.time
        if world.controlled:
            world.goal, world.flown = (north, east, down, math.radians(yaw["yaw_or_rate"]) * yaw["is_rate"]), True
        else:
            self.misuses.append("a move without API control")
        return NO_REPLY

    def cancelLastTask(self, vehicle):
        self._end_move(False)

    def _end_move(self, finished):
        if self._move is not None:
            self._reply(*self._move[:2], None, finished)
        self._move = self.world.goal = None

    def simSetKinematics(self, state, ignore_collision, vehicle):
        yaw = Rotation.from_quat(wire.xyzw_of(state)).as_euler("ZYX")[0]
        self.world.place(wire.position_of(state), yaw, list(state["linear_velocity"].values()))

    def simSetVehiclePose(self, pose, ignore_collision, vehicle):
        self.simSetKinematics(pose | {"linear_velocity": wire.vector(self.world.velocity)}, ignore_collision, vehicle)

    def simSetWind(self, wind):
        self.world.wind = np.array(list(wind.values()))

    def simGetVehiclePose(self, vehicle):
        return wire.pose(self.world.drawn[0], self.world.drawn[1].as_quat())

    def simGetGroundTruthKinematics(self, vehicle):
        world, attitude = self.world, self.world.attitude()
        return wire.pose(world.position, attitude.as_quat()) | {
            "linear_velocity": wire.vector(world.velocity),
            "angular_velocity": wire.vector(attitude.inv().apply([0, 0, world.yaw_rate])),
            "linear_acceleration": wire.vector(world.acceleration),
            "angular_acceleration": wire.vector([0, 0, 0]),
        }

    def getMultirotorState(self, vehicle):
        if vehicle not in ("", VEHICLE):
            raise LookupError(
                f"Vehicle API for '{vehicle}' is not available. This could either because this is simulation-only API "
                "or this vehicle does not exist"
            )
        sticks = dict.fromkeys(["pitch", "roll", "throttle", "yaw", "left_z", "right_z"], 0.0)
        radio = {"timestamp": 0, **sticks, "switches": 0, "vendor_id": "", "is_initialized": False, "is_valid": False}
        state = {
            "collision": self._collision(False, None),
            "kinematics_estimated": self.simGetGroundTruthKinematics(vehicle),
            "gps_location": {"latitude": 47.64, "longitude": -122.14, "altitude": 122.0},
            "timestamp": self.world.time,
            "landed_state": int(self.world.armed),
            "rc_data": radio,
        }
        return state | ({"ready": True, "ready_message": "", "can_arm": True} if self.dialect == "colosseum" else {})

    def simGetCollisionInfo(self, vehicle):
        latched, self.world.has_collided = self.world.has_collided, False
        return self._collision(latched, self.world.collision)

    def _collision(self, latched, last):
        name, normal, position, impact, time = last or ("", [0, 0, 0], [0, 0, 0], [0, 0, 0], 0)
        return {
            "has_collided": latched,
            "penetration_depth": 0.0,
            "time_stamp": time,
            "normal": wire.vector(normal),
            "impact_point": wire.vector(impact),
            "position": wire.vector(position),
            "object_name": name,
            "object_id": -1,
        }

    def simSetCameraFov(self, camera, fov, *_):
        self.world.fov = fov

    def simSetCameraPose(self, camera, pose, *_):
        self.world.camera = np.array(wire.position_of(pose)), Rotation.from_quat(wire.xyzw_of(pose))

    def simGetImages(self, requests, *_):
        self._image_calls += 1
        width, height = (0, 0) if self._image_calls % self.empty_every == 0 else self.size
        frame, here = self.world.picture(*self.size), self.simGetVehiclePose("")
        rgb = (frame.rgb if self.dialect == "cosys-3.3" else frame.rgb[..., ::-1])[:height]
        depth = np.minimum(frame.depth, 65504).astype(np.float16)[:height]
        return [
            {
                "image_data_uint8": b"" if request["pixels_as_float"] else rgb.tobytes(),
                "image_data_float": depth.ravel().tolist() if request["pixels_as_float"] else [],
                "camera_position": here["position"],
                "camera_name": request["camera_name"],
                "camera_orientation": here["orientation"],
                "time_stamp": self.world.time,
                "message": "",
                "pixels_as_float": request["pixels_as_float"],
                "compress": request["compress"],
                "width": width,
                "height": height,
                "image_type": request["image_type"],
                **({"annotation_name": ""} if self.dialect == "cosys-3.3" else {}),
            }
            for request in requests
        ]

    def simListAssets(self):
        return sorted(MESHES)

    def simListSceneObjects(self, pattern):
        return [name for name in self.world.actors if re.fullmatch(pattern, name)]

    def simSpawnObject(self, name, asset, pose, scale, physics, blueprint):
        if asset not in MESHES:
            self.misuses.append(f"spawning {asset} crashed the simulator")
            raise ConnectionError
        if name in self._used_names:
            raise LookupError(f"Engine could not spawn {asset} because of a stale reference of same name")
        self._used_names.add(name)
        name += "1" * (len(self._used_names) % 5 == 0)  # the name that it returns is the one that counts
        self.world.actors[name] = Actor(
            asset, *map(np.array, (wire.position_of(pose), wire.xyzw_of(pose), [*scale.values()]))
        )
        self.world.changed()
        return name

    def simDestroyObject(self, name):
        self.world.changed()
        return self.world.actors.pop(name, None) is not None

    def simSetObjectPose(self, name, pose, teleport):
        actor = self.world.actors.get(name)
        if actor is None or not actor.movable:
            return False
        actor.position, actor.quaternion = np.array(wire.position_of(pose)), np.array(wire.xyzw_of(pose))
        self.world.changed()
        return True

    def simGetObjectPose(self, name, *_):
        if name == VEHICLE:
            return wire.pose(self.world.drawn[0] + VEHICLE_ORIGIN, self.world.drawn[1].as_quat())
        actor = self.world.actors.get(name)
        return wire.pose(actor.position, actor.quaternion) if actor else wire.pose([math.nan] * 3, [math.nan] * 4)

    def simSetObjectMaterialFromTexture(self, name, path, component):
        """Succeeds whether or not the file can be read."""
        if name in self.world.actors and Path(path).is_relative_to(self.disk) and Path(path).exists():
            with Image.open(path) as swatch:
                self.world.actors[name].color = tuple(channel / 255 for channel in swatch.getpixel((0, 0))[:3])
            self.world.changed()
        return name in self.world.actors
