"""One flight of one episode, at 10 Hz, over any back end."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats, Pose, clamp, heading, turned, wrap
from flyproof.envs.backend import UNLISTED, Backend, camera_pose
from flyproof.envs.disturbances import Wind, degrade, episode_seed, odometry_bias
from flyproof.envs.observation import Observation, Odometer, Odometry, Truth
from flyproof.envs.surroundings import measure_surroundings
from flyproof.envs.termination import LogEntry, ending_of, has_collided, has_moved, is_at_rest
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Ending, Flight
from flyproof.scenarios.reference import CONTROL_DT, Command

SIMULATION_VERSION = 2  # raised whenever the same commands on the same back end would fly, look or end differently
VIEW_SIZE = (128, 128)  # of the views kept for an agent that asks for no picture


@dataclass(frozen=True, eq=False)
class Setpoint:
    """One control period's command."""

    velocity: Floats = field(default_factory=lambda: np.zeros(3))  # heading frame
    yaw_rate: float = 0.0
    tilt: float | None = None
    waiting: bool = False  # holding still for want of a plan, not by the agent's choice

    @classmethod
    def following(cls, command: Command, pose: Pose) -> "Setpoint":
        """The reference planner's command, for a vehicle at that pose."""
        return cls(turned(np.array(command[:3]), -pose.yaw), command.yaw_rate, command.tilt)


class Simulation:
    """Starts the episode on the back end. Runs, Gymnasium, data collection, previews and doctor all step one of these.

    Give `run` setpoints, or call `step`, until `ending` is set. Then take the `flight`.
    """

    def __init__(self, episode: Episode, backend: Backend, *, keep_views: bool = True) -> None:
        """`keep_views` saves a picture at each `observe` for the video, if the back end's camera is its own."""
        if episode.task.rules is None:
            raise InputError(f"Scenario {episode.scenario!r} has no rules, so nothing would end its flight.")
        episode.vehicle.check_lift(episode.disturbance.payload)
        backend.reset(episode.scene, episode.vehicle, episode.start, episode.disturbance.payload)
        self.episode = episode
        self.ending: Ending | None = None
        self.views: list[tuple[float, NDArray[np.uint8]]] = []  # (time, picture)
        self._keeps_views = keep_views and backend.own_camera
        self._backend, self._rules = backend, episode.task.rules
        self._ending_detail = ""
        self._seed = episode_seed(episode.scenario, episode.split, episode.seed)
        self._wind = Wind(episode.disturbance, self._seed)
        self._odometer = Odometer(episode.start, odometry_bias(episode.disturbance, self._seed))
        self._odometry: Odometry | None = None  # of this step, once read
        self._setpoint = np.zeros(4)  # world-frame velocity and yaw rate, after the vehicle's response lag
        self.tilt_camera(episode.start_tilt)
        state = backend.state()
        yaw = episode.start.yaw + wrap(heading(state.quaternion) - episode.start.yaw)
        camera = camera_pose(episode.vehicle, state.position, state.quaternion, self._tilt_goal)
        self._log = [LogEntry(0.0, state, yaw, self._tilt_goal, camera, "", False, 0.0)]
        self._still_since = self._log[0]

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._log[-1].time

    def pose(self) -> Pose:
        """Simulator truth, with the heading unwrapped."""
        now = self._log[-1]
        x, y, z = now.state.position.tolist()
        return Pose(x, y, z, now.yaw)

    def truth(self) -> Truth:
        return Truth(self.pose(), self._log[-1].state, bool(self._log[-1].touched))

    def odometry(self) -> Odometry:
        """Where the vehicle believes it is."""
        if self._odometry is None:
            now = self._log[-1]
            self._odometry = self._odometer.read(now.state, now.yaw, now.camera, now.tilt)
        return self._odometry

    def observe(
        self, image_size: tuple[int, int] | None = (128, 128), depth: bool = False, truth: bool = False
    ) -> Observation:
        """All that an agent is given. `image_size` is (width, height), or None for no picture."""
        if depth and image_size is None:
            raise InputError("Depth needs an image size.")
        image = distances = None
        if image_size is not None or self._keeps_views:
            frame = self._backend.capture(self._log[-1].tilt, *(image_size or VIEW_SIZE))
            view = degrade(frame.rgb, self.episode.disturbance, self._seed, len(self._log) - 1)
            if self._keeps_views:
                self.views.append((self.time, view.copy()))
            image, distances = view if image_size else None, frame.depth if depth else None
        return Observation(
            self.episode.instruction_at(self.time),
            self.time,
            self.odometry(),
            image,
            distances,
            self.truth() if truth else None,
        )

    def tilt_camera(self, angle: float) -> None:
        """From the next step, turn the camera towards this angle above the horizon, within its range and rate."""
        if not math.isfinite(angle):
            raise ValueError(f"The camera's tilt must be finite, not {angle}.")
        low, high = map(math.radians, self.episode.vehicle.camera.tilt_range_deg)
        self._tilt_goal = min(max(float(angle), low), high)

    def run(self, setpoints: Iterable[Setpoint]) -> None:
        """The control loop: fly each until the flight ends or there are no more.

        A generator may look at the simulation before it yields each setpoint, and may `end` it instead.
        """
        for setpoint in setpoints:
            if setpoint.tilt is not None:
                self.tilt_camera(setpoint.tilt)
            self.step(setpoint.velocity, setpoint.yaw_rate, setpoint.waiting)
            if self.ending is not None:
                return

    def step(self, velocity: Sequence[float] | Floats, yaw_rate: float, waiting: bool = False) -> None:
        """Fly (forward, left, up) in the heading frame, within the vehicle's limits, for about `CONTROL_DT`.

        `waiting` marks a step spent holding for the policy, which does not count as standing still by choice.
        """
        if self.ending is not None:
            raise RuntimeError(f"The flight has ended ({self.ending}): start another.")
        now = self._advance(velocity, yaw_rate, waiting=waiting)
        if has_moved(now, self._still_since):
            self._still_since = now
        self.ending = ending_of(now, self._still_since, self._rules)

    def _advance(
        self, velocity: Sequence[float] | Floats, yaw_rate: float, *, waiting: bool = False, braking: bool = False
    ) -> LogEntry:
        last, episode = self._log[-1], self.episode
        lag = episode.disturbance.response_lag
        kept = lag / (lag + CONTROL_DT)  # of the first-order filters, the one whose mean delay is exactly `lag`
        self._setpoint = kept * self._setpoint + (1 - kept) * self._world_command(velocity, yaw_rate)
        elapsed = self._backend.advance(self._setpoint[:3], float(self._setpoint[3]), self._wind.blow(), CONTROL_DT)

        state = self._backend.state()
        objects = episode.scene.objects
        touched = sorted("level" if index == UNLISTED else objects[index].name for index in self._backend.contacts())
        slew = math.radians(episode.vehicle.camera.tilt_rate_deg) * elapsed
        tilt = last.tilt + clamp(self._tilt_goal - last.tilt, slew)
        entry = LogEntry(
            time=round(last.time + elapsed, 9),
            state=state,
            yaw=last.yaw + wrap(heading(state.quaternion.tolist()) - last.yaw),
            tilt=tilt,
            camera=camera_pose(episode.vehicle, state.position, state.quaternion, tilt),
            touched=min(touched, key=lambda name: name == self._rules.landing_surface, default=""),
            waiting=waiting,
            chosen=last.chosen + (0.0 if waiting else elapsed),
            braking=braking,
        )
        self._log.append(entry)
        self._odometer.update(state.position)
        self._odometry = None
        return entry

    def _world_command(self, velocity: Sequence[float] | Floats, yaw_rate: float) -> Floats:
        forward, left, up = map(float, velocity)
        if not all(map(math.isfinite, (forward, left, up, yaw_rate))):
            raise ValueError(f"A command must be finite, not {(forward, left, up, yaw_rate)}.")
        vehicle, yaw = self.episode.vehicle, self._log[-1].yaw
        scale = vehicle.max_speed / max(math.hypot(forward, left), vehicle.max_speed)  # keeps the direction
        cos, sin = scale * math.cos(yaw), scale * math.sin(yaw)
        return np.array(
            [
                cos * forward - sin * left,
                sin * forward + cos * left,
                clamp(up, vehicle.max_climb),
                clamp(yaw_rate, vehicle.max_yaw_rate),
            ]
        )

    def end(self, ending: Ending, detail: str = "") -> None:
        """End the flight, unless it has ended already. After Stop the vehicle first brakes, and may hit something."""
        if self.ending is not None:
            return
        self.ending, self._ending_detail = ending, detail
        braking = [self._log[-1]]
        while self.ending in (Ending.STOPPED, Ending.DECLINED) and not is_at_rest(braking):
            braking.append(self._advance((0.0, 0.0, 0.0), 0.0, braking=True))
            if has_collided(braking[-1], self._rules):
                self.ending = Ending.COLLISION

    def flight(self) -> Flight:
        """Everything so far, from time 0. Clearance and views are measured now, so call this once."""
        log = self._log
        _, pitch, roll = Rotation.from_quat([entry.state.quaternion for entry in log]).as_euler("ZYX").T
        clearance, person_distance, target_in_view = measure_surroundings(self.episode, log)
        return Flight(
            time=np.array([entry.time for entry in log]),
            position=np.array([entry.state.position for entry in log]),
            yaw=np.array([entry.yaw for entry in log]),
            contact=np.array([bool(entry.touched) for entry in log]),
            roll=roll,
            pitch=pitch,
            tilt=np.array([entry.tilt for entry in log]),
            contact_with=tuple(entry.touched for entry in log),
            clearance=clearance,
            person_distance=person_distance,
            target_in_view=target_in_view,
            waiting=np.array([entry.waiting for entry in log]),
            braking=np.array([entry.braking for entry in log]),
            ending=self.ending,
            ending_detail=self._ending_detail,
        )
