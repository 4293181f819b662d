"""Our episodes, flown by AirSim's own vehicle, controller and physics."""

import math
import time
from contextlib import suppress

import numpy as np
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats, Pose, level, rotation_matrix
from flyproof.envs.backend import BEARING, BackendError, Feature, Frame, VehicleState, mounted_pose
from flyproof.envs.backends.airsim import conventions, wire
from flyproof.envs.backends.airsim.client import VEHICLE, Client
from flyproof.envs.backends.airsim.conventions import fitted, take_picture
from flyproof.envs.backends.airsim.options import AirSimOptions
from flyproof.envs.backends.airsim.stage import Stage
from flyproof.envs.proving_ground import BLUE, RED, block, dominant_channel, scene_of
from flyproof.scenarios.scene import Mover, Scene
from flyproof.scenarios.sensors import Camera
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

CLOSE_ENOUGH = 3_000_000  # ns: one step of AirSim's physics
SPIN_UP = 3.0  # s for the controller to find its hover thrust after a reset
REDRAW = 0.03  # s: the drawn vehicle and its camera follow a teleport only once time passes
FASTEST = 5.0  # m/s of setpoint, after the boost
RESTING = 0.01  # m from a touchdown, within which the vehicle is still on the surface
STANCE_SLACK = 0.1  # m that scenarios allow a landed vehicle's centre above half its height
HULL_SLACK = 0.1  # m by which it may hit something beyond its stated radius
REACH = 1.0  # m beyond its radius, within which a mover could touch it in the next step
FLIGHT_MODEL = ("mass", "inertia", "arm", "rotor_thrust", "rotor_lag", "drag")  # fields of Vehicle that AirSim fixes
CARD_HEIGHT = 60.0  # m above the scene's floor, clear of any roof


class AirSimBackend:
    """The simulator is paused except inside `reset` and `advance`. Its steps vary, so flights do not repeat exactly."""

    name = "airsim"
    version = 2
    own_camera = True
    features = frozenset({Feature.NAMED_SENSORS, Feature.WAITING_MOVERS})
    Options = AirSimOptions

    def __init__(self, options: AirSimOptions, slot: int) -> None:
        self._options, self._address = options, options.addresses[slot]
        self.level = options.level
        self._connect()

    def _connect(self) -> None:
        self._client = Client(self._address, self._options.timeout)
        self._stage = Stage(self._client, self._options)
        self._colours_seen = False

    def reset(self, scene: Scene, vehicle: Vehicle, start: Pose, payload: float) -> None:
        """Load the scene at time 0, with the vehicle hovering at `start`. A lost connection is made again."""
        # A file that leaves these out has the default vehicle's.
        allowed = Vehicle(), load_vehicle(self._options.vehicle)
        changed = [
            name for name in FLIGHT_MODEL if all(getattr(vehicle, name) != getattr(one, name) for one in allowed)
        ]
        changed += ["payload"] * bool(payload)
        if changed:
            raise InputError(f"AirSim flies its own quadrotor, so it cannot apply: {', '.join(changed)}.")
        try:
            self._client.call("simPause", True)
        except BackendError:
            self._release()
            self._connect()
            self._client.call("simPause", True)
        self._vehicle = vehicle
        self._stage.clear()
        self._take_control(start)
        if not self._colours_seen and any(self._stage.spawns(scene)):
            self._check_colours()
        self._stage.build(scene)
        unspawned = (index for index, thing in enumerate(scene.objects) if thing.kind == "ceiling")
        self._roof = next((index for index in unspawned if self._stage.spawns(scene)[index]), None), scene.size[2]
        self._place(start)

    def _take_control(self, start: Pose) -> None:
        client = self._client
        client.reset()
        client.call("simSetWind", wire.Vector())
        self._wind = wire.Vector()
        client.call("enableApiControl", True, VEHICLE)
        if not client.call("armDisarm", True, VEHICLE):
            raise BackendError(f"AirSim at {self._address} would not arm its vehicle.")
        self._set_lens(self._vehicle.camera)
        # Objects are placed from the level's origin and the vehicle from its own, so read one pose both ways.
        in_level = client.object_pose(client.call("listVehicles")[0]).position
        self._origin = (
            self._stage.origin
            - conventions.from_vector(in_level)
            + conventions.from_vector(client.drawn_pose().position)
        )
        if not np.isfinite(self._origin).all():
            raise BackendError(f"AirSim at {self._address} does not say where its vehicle is in the level.")
        self._teleport(start)
        client.move(wire.Vector(), 0.0)  # with no move, or with `hover`, it falls
        self._run_until(client.timestamp() + _nanoseconds(SPIN_UP))

    def _check_colours(self) -> None:
        """AirSim reports success for a swatch that it could not read, so look at two."""
        cards = [block((2, 1, CARD_HEIGHT), (0.1, 1, 2), RED), block((2, -1, CARD_HEIGHT), (0.1, 1, 2), BLUE)]
        self._stage.build(scene_of(cards))
        self._place(Pose(0.0, 0.0, CARD_HEIGHT, 0.0))
        rgb = self._look(self._vehicle.camera, 0.0).rgb
        self._stage.clear()
        row, middle = len(rgb) // 2, rgb.shape[1] // 2
        left, right = rgb[row, middle - 1 - middle // 8], rgb[row, middle + middle // 8]
        if (dominant_channel(left), dominant_channel(right)) != (0, 2):
            raise InputError(
                f"AirSim at {self._address} drew a red and a blue test card as {left.tolist()} and {right.tolist()}, "
                "so the instruction's colours would be wrong. Copy the swatches that `flyproof airsim-settings DIR` "
                "writes to the simulator's machine, and give their folder there as `swatches` in the back end's file."
            )
        self._colours_seen = True

    def _teleport(self, start: Pose) -> None:
        """`simSetVehiclePose` would keep the old velocity."""
        pose = conventions.to_pose(self._origin + start[:3], level(start.yaw))
        self._client.call("simSetKinematics", wire.Kinematics(*pose), True, VEHICLE)

    def _place(self, start: Pose) -> None:
        self._teleport(start)
        self._started = self._now = self._due = self._run_until(self._client.timestamp() + _nanoseconds(REDRAW))
        self._client.collision()  # whatever is latched happened before the start
        self._touched: set[int] = set()
        self._touchdown: tuple[int, wire.Vector] | None = None  # on what, and where the vehicle stopped
        self._read_state()

    def advance(self, velocity: Floats, yaw_rate: float, wind: Floats, seconds: float) -> float:
        """Fly a world-frame velocity setpoint for about `seconds`, and return how long really passed."""
        if (air := conventions.to_vector(wind)) != self._wind:
            self._client.call("simSetWind", air)
            self._wind = air
        # AirSim takes 1.6 s to reach a level speed. Asking for more while it falls short brings that near to ours.
        across = velocity[:2] + self._options.boost * (velocity - self._state.velocity)[:2]
        across *= min(1.0, max(FASTEST, math.hypot(*velocity[:2])) / max(math.hypot(*across), 1e-9))
        self._client.move(conventions.to_vector((*across, velocity[2])), -math.degrees(yaw_rate))

        # Aiming at a running total keeps the errors of single steps from adding up.
        before, step = self._now, _nanoseconds(seconds)
        self._due = max(self._due + step, before + step // 2)
        self._now = self._run_until(self._due)
        self._feel(self._read_state())
        self._stage.animate((self._now - self._started) / 1e9, self._state.position, self._vehicle.radius + REACH)
        return (self._now - before) / 1e9

    def _run_until(self, due: int) -> int:
        """`simContinueForTime` counts wall-clock time and comes up short, so repeat it and trust the timestamp."""
        client, timeout = self._client, self._options.timeout
        start = now = client.timestamp()
        last_tick = time.monotonic()
        while now == start or due - now > CLOSE_ENOUGH:
            client.call("simContinueForTime", max(due - now, CLOSE_ENOUGH) / 1e9 / client.clock_speed)
            before, now = now, client.timestamp()
            if now > before:
                last_tick = time.monotonic()
            elif now < before or time.monotonic() - last_tick > timeout:
                raise BackendError(f"The clock of AirSim at {self._address} has stopped or gone back.")
        return now

    def _read_state(self) -> wire.Vector:
        truth = self._client.kinematics()
        if not all(math.isfinite(value) for field in truth[:4] for value in field):
            raise BackendError(f"AirSim at {self._address} gave a vehicle state that is not finite.")
        quaternion = conventions.from_quaternion(truth.orientation)
        self._state = VehicleState(
            conventions.from_vector(truth.position) - self._origin,
            quaternion,
            conventions.from_vector(truth.linear_velocity),
            rotation_matrix(quaternion) @ conventions.from_vector(truth.angular_velocity),
        )
        return truth.position

    def _feel(self, position: wire.Vector) -> None:
        """AirSim reports a touchdown once and then locks the vehicle in place, so staying put is staying in contact."""
        self._touched = set()
        if self._touchdown is not None:
            surface, place = self._touchdown
            if math.dist(position, place) <= RESTING:
                self._touched.add(surface)
            else:
                self._touchdown = None
        roof, height = self._roof  # it is not spawned, but is still not to be flown through
        if roof is not None and self._state.position[2] + self._vehicle.height / 2 >= height:
            self._touched.add(roof)
        collision = self._client.collision()
        if collision.has_collided:
            owner = self._stage.owner(collision.object_name)
            self._touched.add(owner)
            self._check_reach(collision)
            if -collision.normal.z_val > BEARING:
                self._touchdown = owner, collision.position
                self._check_stance(collision)

    def _check_reach(self, collision: wire.Collision) -> None:
        """The scene was laid out for the stated radius, so a wider vehicle's collision is not the policy's."""
        reach = math.dist(collision.impact_point[:2], collision.position[:2])
        if reach > self._vehicle.radius + HULL_SLACK:
            raise InputError(
                f"AirSim's vehicle hit something {reach:.2f} m from its centre, and vehicle {self._vehicle.name!r} has "
                f"a radius of {self._vehicle.radius:g} m. Give --vehicle airsim, or a file with the size that "
                "`flyproof doctor --backend` measures."
            )

    def _check_stance(self, touchdown: wire.Collision) -> None:
        """A landing is judged by the height of the vehicle's centre, so taller legs than stated would fail it."""
        stance = touchdown.impact_point.z_val - touchdown.position.z_val
        locked = not self._state.velocity.any()  # a crash that bounces says nothing about its legs
        if locked and stance > self._vehicle.height / 2 + STANCE_SLACK:
            raise InputError(
                f"AirSim's vehicle stands with its centre {stance:.2f} m up, so good landings would be failed: "
                f"give --vehicle a file with `height: {2 * stance:.2f}`."
            )

    def state(self) -> VehicleState:
        """The vehicle now."""
        return self._state

    def contacts(self) -> frozenset[int]:
        """The last object hit in the last `advance`, which is all that AirSim keeps, and the one it rests on."""
        return frozenset(self._touched)

    def capture(self, tilt: float, width: int, height: int) -> Frame:
        """What the vehicle's camera sees now, tilted up by `tilt`."""
        return self.look(self._vehicle.camera, tilt, width, height)

    def look(self, camera: Camera, tilt: float, width: int, height: int) -> Frame:
        """What any of its cameras sees now. AirSim's one camera stands in for each in turn."""
        return fitted(self._look(camera, tilt, height / width), width, height)

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """Follow these tracks from now on."""
        self._stage.set_movers(movers)

    def _set_lens(self, camera: Camera) -> None:
        self._client.set_camera("simSetCameraFov", float(camera.fov_deg))
        self._fov_deg = camera.fov_deg

    def _look(self, camera: Camera, tilt: float, aspect: float = 1.0) -> Frame:
        """The gimbal is ours: the camera is turned by whatever leaves it level. `aspect` is height / width."""
        if camera.fov_deg != self._fov_deg:
            self._set_lens(camera)
        across = math.tan(math.radians(camera.fov_deg) / 2)
        pose = mounted_pose(camera, self._state.position, self._state.quaternion, tilt)
        self._stage.show(pose, across, aspect * across)
        body = conventions.from_quaternion(self._client.drawn_pose().orientation)
        wanted = mounted_pose(camera, np.zeros(3), body, tilt).quaternion
        on_body = Rotation.from_quat(body).inv() * Rotation.from_quat(wanted)
        self._client.set_camera("simSetCameraPose", conventions.to_pose(camera.position, on_body.as_quat()))
        return take_picture(self._client)

    def close(self) -> None:
        """Leave the level as it was found, and running."""
        with suppress(BackendError):  # the next connection destroys what a dead one could not
            if self._client.connection.is_open:
                self._stage.clear()
                self._client.call("simSetWind", wire.Vector())
                self._client.reset()
                self._client.call("simPause", False)
        self._release()

    def _release(self) -> None:
        self._client.connection.close()
        self._stage.close()


def _nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)
