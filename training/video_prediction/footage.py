"""What the simulator has to say of an episode's first five seconds."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from flyproof.agents.diffwam.sizes import POSE_TIMES
from flyproof.agents.trajectory import TILT, YAW, Trajectory
from flyproof.agents.vision.crops import IMAGE_SIZE
from flyproof.core.frames import Floats, level, turned
from flyproof.envs.backend import Frame, camera_pose
from flyproof.envs.backends import make_backend
from flyproof.envs.camera import Renderer
from flyproof.envs.observation import Observation
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.reference import Reference
from flyproof.training.open_loop.poses import reference_motion
from flyproof.training.video_prediction.composing import SIZE, Video
from flyproof.training.video_prediction.images import reduced


def first_observation(episode: Episode) -> Observation:
    with closing(make_backend("bullet")) as backend:
        return Simulation(episode, backend).observe((IMAGE_SIZE, IMAGE_SIZE), depth=True)


def intended_path(episode: Episode) -> Trajectory:
    """The reference's states in the start frame, as it flies the first stage and no further."""
    first_stage = Reference(episode.reference.legs[: episode.phases[0].legs])
    states = reference_motion(replace(episode, reference=first_stage))
    return Trajectory(np.r_[0.0, POSE_TIMES], np.vstack([(0, 0, 0, 0, episode.start_tilt), states]))


class Footage:
    """An episode's scene through its vehicle's camera, from any state in the start frame."""

    def __init__(self, episode: Episode) -> None:
        self._start, self._vehicle, self._renderer = episode.start, episode.vehicle, Renderer(episode.scene)

    def depth(self, state: Floats, time: float, side: int) -> Floats:
        return self._frame(state, time, side).depth.astype(float)

    def video(self, path: Trajectory, times: Floats) -> Video:
        """Drawn at twice its size and reduced, as a predicted video is."""
        frames = (self._frame(path.at(time), time, 2 * SIZE).rgb for time in times)
        return np.array([reduced(frame.astype(float), 2).round() for frame in frames], np.uint8)

    def _frame(self, state: Floats, time: float, side: int) -> Frame:
        start, vehicle = self._start, self._vehicle
        position = np.array(start[:3]) + turned(state, start.yaw)
        pose = camera_pose(vehicle, position, level(start.yaw + state[YAW]), state[TILT])
        return self._renderer.render(pose, side, side, vehicle.camera.fov_deg, time)
