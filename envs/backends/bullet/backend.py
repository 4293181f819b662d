"""A quadrotor in PyBullet, moved by its rotors' forces alone."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from flyproof.core.frames import Pose, level
from flyproof.envs.backend import BEARING, BackendOptions, Feature, Frame, VehicleState, mounted_pose
from flyproof.envs.backends.bullet.engine import pybullet
from flyproof.envs.backends.bullet.obstacles import Obstacles
from flyproof.envs.backends.stepped import TOUCH, SteppedBackend
from flyproof.envs.controller import PHYSICS_DT, RATE
from flyproof.scenarios.scene import Mover, Scene
from flyproof.scenarios.sensors import Camera
from flyproof.scenarios.vehicle import GRAVITY, Vehicle

if TYPE_CHECKING:
    from flyproof.envs.camera import Renderer


class BulletBackend(SteppedBackend):
    """Headless, on one core, and the same to the last bit whatever it flew before."""

    name = "bullet"
    version = 2
    own_camera = False
    many_per_worker = True
    features = frozenset(Feature)
    Options = BackendOptions

    def __init__(self, options: BackendOptions, slot: int) -> None:
        self._client: int | None = None
        self._scene: Scene | None = None
        self._renderer: Renderer | None = None

    def reset(self, scene: Scene, vehicle: Vehicle, start: Pose, payload: float) -> None:
        """Load the scene at time 0, with the vehicle hovering at `start` and `payload` kg unknown to its controller."""
        from flyproof.envs.backends.bullet.compiled import compiled_push  # choosing a back end loads no numba

        if self._client is None:
            self._client = pybullet.connect(pybullet.DIRECT)
        client = self._client
        pybullet.resetSimulation(physicsClientId=client)
        pybullet.setGravity(0, 0, -GRAVITY, client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=PHYSICS_DT, deterministicOverlappingPairs=1, physicsClientId=client
        )
        hull = pybullet.createCollisionShape(
            pybullet.GEOM_CYLINDER, radius=vehicle.radius, height=vehicle.height, physicsClientId=client
        )
        self._body = pybullet.createMultiBody(
            vehicle.mass + payload,
            hull,
            basePosition=start[:3],
            baseOrientation=level(start.yaw).tolist(),
            physicsClientId=client,
        )
        pybullet.changeDynamics(
            self._body,
            -1,
            localInertiaDiagonal=vehicle.inertia,
            linearDamping=0,
            angularDamping=0,
            lateralFriction=1.6,  # PyBullet multiplies this by the other body's 0.5: rubber feet
            physicsClientId=client,
        )
        if scene is not self._scene:
            self._scene, self._renderer = scene, None
        self._obstacles = Obstacles(client, scene)
        self.push = compiled_push(self._begin(vehicle, start, payload))
        self._state = VehicleState(np.array(start[:3], dtype=float), level(start.yaw), np.zeros(3), np.zeros(3))

    def _fly(self, steps: int, reach: float, setpoint: tuple[float, ...], wind: tuple[float, ...]) -> None:
        client, body, state, obstacles, push = self._client, self._body, self._state, self._obstacles, self.push
        obstacles.gather(state.position, reach, self._steps / RATE, steps / RATE)
        position, quaternion = state.position.tolist(), tuple(state.quaternion.tolist())
        velocity, spin = tuple(state.velocity.tolist()), tuple(state.angular_velocity.tolist())
        for step in range(steps):
            force, torque = push(setpoint, wind, quaternion, velocity, spin, self._supported)
            pybullet.applyExternalForce(body, -1, force, position, pybullet.WORLD_FRAME, client)
            pybullet.applyExternalTorque(body, -1, torque, pybullet.WORLD_FRAME, client)
            if obstacles.paths:
                obstacles.move(step * PHYSICS_DT)
            pybullet.stepSimulation(client)
            position, quaternion = pybullet.getBasePositionAndOrientation(body, client)
            velocity, spin = pybullet.getBaseVelocity(body, client)
            if obstacles.objects:
                self._feel()
            else:
                self._supported = False
        self._state = VehicleState(np.array(position), np.array(quaternion), np.array(velocity), np.array(spin))

    def _feel(self) -> None:
        self._supported = False
        for point in pybullet.getContactPoints(self._body, physicsClientId=self._client):
            other, normal, distance, force = point[2], point[7], point[8], point[9]
            if distance < TOUCH or force > 0:
                self._touched.add(self._obstacles.objects[other])
                self._supported |= normal[2] > BEARING

    def state(self) -> VehicleState:
        """The vehicle now."""
        return self._state

    def capture(self, tilt: float, width: int, height: int) -> Frame:
        """What the vehicle's camera sees now, tilted up by `tilt`."""
        return self.look(self._vehicle.camera, tilt, width, height)

    def look(self, camera: Camera, tilt: float, width: int, height: int) -> Frame:
        """What any of its cameras sees now."""
        if self._renderer is None:
            from flyproof.envs.camera import Renderer  # a flight that takes no picture loads no camera

            assert self._scene is not None, "reset comes first"
            self._renderer = Renderer(self._scene)
        pose = mounted_pose(camera, self._state.position, self._state.quaternion, tilt)
        return self._renderer.render(pose, width, height, camera.fov_deg, time=self._steps / RATE)

    def set_movers(self, movers: tuple[Mover, ...]) -> None:
        """Follow these tracks from now on."""
        assert self._scene is not None, "reset comes first"
        self._scene = replace(self._scene, movers=movers)
        self._obstacles.set_movers(movers)
        if self._renderer is not None:
            self._renderer.set_movers(movers)

    def close(self) -> None:
        """Release PyBullet's world."""
        if self._client is not None:
            pybullet.disconnect(self._client)
            self._client = None
