"""One flight of one episode, at 10 Hz, over any back end."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats, Pose, clamp, heading, turned, wrap
from flyproof.envs.backend import UNLISTED, Backend, VehicleState, WaitingMovers, camera_pose
from flyproof.envs.battery import idle_thrust, thrust_between
from flyproof.envs.disturbances import Wind, episode_seed, odometry_bias
from flyproof.envs.features import require_episode
from flyproof.envs.observation import Observation, Odometer, Odometry, Truth
from flyproof.envs.sensing import SensorRequest, SensorSuite
from flyproof.envs.surroundings import measure_surroundings
from flyproof.envs.termination import LogEntry, ending_of, has_moved, is_at_rest
from flyproof.scenarios.checks import Verdict, judge
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import TAKEN_OFF, Ending, Flight
from flyproof.scenarios.logs import as_written
from flyproof.scenarios.movers import Traffic, as_walked
from flyproof.scenarios.planning.variants import delayed
from flyproof.scenarios.reference import CONTROL_DT, Command, Progress
from flyproof.scenarios.sensors import FORWARD

SIMULATION_VERSION = 2  # raised whenever the same commands on the same back end would fly, look or end differently
VIEW = SensorRequest((128, 128))  # kept for the video of an agent that asks for no picture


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
        require_episode(backend, episode)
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
        self._charge = min(episode.charge or math.inf, episode.vehicle.battery or math.inf)
        self._traffic = Traffic(episode.scene, episode.vehicle, self._rules.person_distance)
        self._start_surface = episode.start_surface  # None once it has taken off
        self._suites: dict[SensorRequest, SensorSuite] = {}
        self._histories: dict[SensorRequest, deque[Observation]] = {}  # one for each step, up to the present
        self.tilt_camera(episode.start_tilt)
        state = backend.state()
        yaw = episode.start.yaw + wrap(heading(state.quaternion) - episode.start.yaw)
        camera = camera_pose(episode.vehicle, state.position, state.quaternion, self._tilt_goal)
        self._log = [LogEntry(0.0, state, yaw, self._tilt_goal, camera, self._start_surface or "", False, 0.0)]
        self._still_since = self._log[0]

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self._log[-1].time

    @property
    def instruction(self) -> str:
        """The words in force."""
        return self.episode.instruction_at(self.time)

    @property
    def changes_made(self) -> int:
        """How often the instruction has changed."""
        return self.episode.changes_by(self.time)

    @property
    def will_change(self) -> bool:
        """Whether the instruction has yet to change. Until it has, Stop and holding still do not end the flight."""
        return self.changes_made < len(self.episode.changes)

    def pose(self) -> Pose:
        """Simulator truth, with the heading unwrapped."""
        now = self._log[-1]
        x, y, z = now.state.position.tolist()
        return Pose(x, y, z, now.yaw)

    def truth(self) -> Truth:
        return Truth(self.pose(), self._log[-1].state, bool(self._log[-1].touched), self._traffic.delays(self.time))

    def odometry(self) -> Odometry:
        """Where the vehicle believes it is."""
        if self._odometry is None:
            now = self._log[-1]
            self._odometry = self._odometer.read(now.state, now.yaw, now.camera, now.tilt)
        return self._odometry

    def observe(
        self, image_size: tuple[int, int] | None = (128, 128), depth: bool = False, truth: bool = False
    ) -> Observation:
        """What `read` gives for the forward camera alone. `image_size` is (width, height), or None for no picture."""
        return self.read(SensorRequest(image_size and (image_size[0], image_size[1]), depth, truth))

    def read(self, request: SensorRequest) -> Observation:
        """All that an agent is given. History and slow sensors are kept from the first time that they are asked for."""
        history = self._histories.get(request)
        now = history[-1] if history else self._present(request)
        if self._keeps_views:
            view = self._present(VIEW).image if now.image is None else now.image
            assert view is not None
            self.views.append((self.time, view.copy()))
        if not request.history:
            return now
        if history is None:  # before it began, all was as it is now
            history = self._histories[request] = deque([now] * request.kept_steps, request.kept_steps)
        return replace(now, history=tuple(history[index * request.stride] for index in range(request.history)))

    def _present(self, request: SensorRequest) -> Observation:
        if request not in self._suites:
            self._suites[request] = SensorSuite(self.episode, self._backend, request, self._odometer, self._seed)
            self._suites[request].keep_up(self._log)
        now, (shots, ranges, imu) = self._log[-1], self._suites[request].read(self._log)
        truth = None
        if request.truth:
            ids = {name: shot.ids for name, shot in shots.items() if shot.ids is not None}
            truth = self.truth()._replace(ids=ids, cameras={name: shot.pose for name, shot in shots.items()})
        forward = shots[FORWARD].seen if FORWARD in shots else None
        return Observation(
            instruction=self.instruction,
            time=now.time,
            odometry=self.odometry(),
            image=forward.image if forward else None,
            depth=forward.depth if forward else None,
            truth=truth,
            intrinsics=forward.intrinsics if forward else None,
            cameras={name: shot.seen for name, shot in shots.items()},
            ranges=ranges,
            imu=imu,
            landed=bool(now.touched) and not now.collided,
            energy_used=now.energy,
            energy_left=max(0.0, self._charge - now.energy),
            radius=self.episode.vehicle.radius,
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
        will_change = self.will_change
        now = self._advance(velocity, yaw_rate, waiting=waiting)
        if will_change or has_moved(now, self._still_since):
            self._still_since = now
        self.ending = ending_of(now, self._still_since, self._rules, self._charge)

    def _advance(
        self, velocity: Sequence[float] | Floats, yaw_rate: float, *, waiting: bool = False, braking: bool = False
    ) -> LogEntry:
        last, episode = self._log[-1], self.episode
        lag = episode.disturbance.response_lag
        kept = lag / (lag + CONTROL_DT)  # of the first-order filters, the one whose mean delay is exactly `lag`
        self._setpoint = kept * self._setpoint + (1 - kept) * self._world_command(velocity, yaw_rate)
        if episode.movers_wait and self._traffic.decide(last.time, last.state.position, last.state.velocity):
            cast(WaitingMovers, self._backend).set_movers(self._traffic.movers)
        wind = self._wind.blow()
        elapsed = self._backend.advance(self._setpoint[:3], float(self._setpoint[3]), wind, CONTROL_DT)

        state = self._backend.state()
        touched, collided = self._touch(state)
        if touched and last.touched:
            thrust = idle_thrust(episode.vehicle)
        else:  # at a touchdown the surface stops it, and not the rotors
            after = last.state if touched else state
            thrust = thrust_between(episode.vehicle, episode.disturbance.payload, last.state, after, wind, elapsed)
        slew = math.radians(episode.vehicle.camera.tilt_rate_deg) * elapsed
        tilt = last.tilt + clamp(self._tilt_goal - last.tilt, slew)
        entry = LogEntry(
            time=round(last.time + elapsed, 9),
            state=state,
            yaw=last.yaw + wrap(heading(state.quaternion.tolist()) - last.yaw),
            tilt=tilt,
            camera=camera_pose(episode.vehicle, state.position, state.quaternion, tilt),
            touched=touched,
            waiting=waiting,
            chosen=last.chosen + (0.0 if waiting else elapsed),
            braking=braking,
            collided=collided,
            energy=last.energy + episode.vehicle.power(thrust) * elapsed / 3600,
            held_up=self._traffic.waiting,
        )
        self._log.append(entry)
        self._odometer.update(state.position)
        self._odometry = None
        for suite in self._suites.values():
            suite.keep_up(self._log)
        for request, history in self._histories.items():
            history.append(self._present(request))
        return entry

    def _touch(self, state: VehicleState) -> tuple[str, bool]:
        """What the last step touched, and whether that is a collision."""
        if self._start_surface and math.dist(state.position.tolist(), self.episode.start[:3]) > TAKEN_OFF:
            self._start_surface = None
        objects = self.episode.scene.objects
        names = sorted("level" if index == UNLISTED else objects[index].name for index in self._backend.contacts())
        hit = [name for name in names if name != self._start_surface and not self._rules.may_touch(name)]
        return (hit or names or [""])[0], bool(hit)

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
        """End the flight, unless it has ended already. After Stop or Decline it first brakes, and may hit something."""
        if self.ending is not None:
            return
        self.ending, self._ending_detail = ending, detail
        braking = [self._log[-1]]
        while self.ending in (Ending.STOPPED, Ending.DECLINED) and not is_at_rest(braking):
            braking.append(self._advance((0.0, 0.0, 0.0), 0.0, braking=True))
            if braking[-1].collided:
                self.ending = Ending.COLLISION

    def verdict(self) -> Verdict:
        """The flight so far, judged as a run would judge it: from the values that it writes."""
        episode, flight = self.episode, as_written(self.flight())[1]
        return judge(flight, episode.task, as_walked(episode.scene, flight), episode.vehicle)

    def consult(self, progress: Progress) -> tuple[Command | None, Progress]:
        """What the episode's reference would do now, knowing which movers are late."""
        reference = delayed(self.episode.reference, self._traffic.delays(self.time))
        return reference.step(self.pose(), self.time, progress)

    def flight(self) -> Flight:
        """Everything so far, from time 0. Clearance and views are measured now, so call this once."""
        log = self._log
        _, pitch, roll = Rotation.from_quat([entry.state.quaternion for entry in log]).as_euler("ZYX").T
        clearance, person_distance, target_in_view = measure_surroundings(self.episode, self._traffic.movers, log)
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
            energy=np.array([entry.energy for entry in log]),
            held_up=tuple(entry.held_up for entry in log) if any(entry.held_up for entry in log) else None,
        )
