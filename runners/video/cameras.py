"""The two camera panes of a video."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.envs.backend import mounted_pose
from flyproof.envs.camera import Renderer
from flyproof.envs.disturbances import degrade, episode_seed
from flyproof.envs.sensing import latest_step
from flyproof.runners.records import EpisodeRecord
from flyproof.runners.records.views import VIEWS, StoredViews
from flyproof.runners.video.chase import FOV_DEG, chase_poses, drone_parts, posed
from flyproof.runners.video.layout import AGENT, CHASE, Pane
from flyproof.scenarios.sensors import FORWARD

UNSEEN_SIZE = (128, 128)  # of the picture shown for an agent that asked for none
INSET = 76  # px, the side of the picture of another camera that it read
MOST_INSETS = 4


class Cameras:
    """Pictures of a recorded flight, by the index of a sample."""

    def __init__(self, record: EpisodeRecord) -> None:
        flight, result = record.flight, record.result
        if flight.yaw is None or flight.pitch is None or flight.roll is None or flight.tilt is None:
            raise InputError(f"The trajectory in {record.path} lacks the yaw, pitch, roll or tilt that a video needs.")
        self._flight, self._tilt, self._setup = flight, flight.tilt, record.setup
        attitudes = Rotation.from_euler("ZYX", np.column_stack([flight.yaw, flight.pitch, flight.roll]))
        self._quaternions = attitudes.as_quat()
        self._seed = episode_seed(result.scenario, result.split, result.seed)
        self._stored = StoredViews(record.path / VIEWS) if (record.path / VIEWS).exists() else None
        self._renderer = Renderer(record.scene)
        others = () if self._stored else list(self._setup.image_sizes)[:MOST_INSETS]  # only one camera's are stored
        self.insets = {
            name: Pane(CHASE.left + CHASE.width - INSET * (place + 1), CHASE.top + CHASE.height - INSET, INSET, INSET)
            for place, name in enumerate(reversed(others))
        }
        self._drone = posed(drone_parts(self._setup.vehicle), flight.position, attitudes)
        self._chase = chase_poses(
            self._renderer, flight.time, flight.position, flight.yaw, flight.tilt, self._setup.vehicle.radius
        )

    @property
    def agent_caption(self) -> str:
        """Says so where the pane is not what the agent was given."""
        if self._setup.image_size is None:
            return "Camera (unused by this agent)"
        if self._setup.ablate == "vision":
            return "Agent's view (vision ablated)"
        return "Agent's view, {} \u00d7 {}".format(*self._setup.image_size)

    def seen(self, sample: int, name: str = FORWARD) -> Image.Image:
        """What the agent got from that camera, or would have got had it asked then, at its own size."""
        setup, camera = self._setup, self._setup.vehicle.all_cameras[name]
        size = setup.image_sizes.get(name) or setup.image_size or UNSEEN_SIZE
        if setup.ablate == "vision":
            return Image.new("RGB", size)
        if self._stored is not None:
            return self._stored.at(float(self._flight.time[sample]))
        sample = latest_step(camera, sample)
        pose = mounted_pose(camera, self._flight.position[sample], self._quaternions[sample], float(self._tilt[sample]))
        frame = self._renderer.render(pose, *size, camera.fov_deg, float(self._flight.time[sample]))
        return Image.fromarray(degrade(frame.rgb, setup.disturbance, self._seed, sample, name, camera.noise))

    def inset(self, name: str, sample: int) -> NDArray[np.uint8]:
        """One of the other cameras that the agent read."""
        picture = ImageOps.pad(self.seen(sample, name), (INSET - 2, INSET - 2), Image.Resampling.BILINEAR)
        return np.asarray(ImageOps.expand(picture, 1))

    def agent(self, sample: int) -> NDArray[np.uint8]:
        """`seen`, fitted to its pane. Enlarged pixels stay square, to show how little there was to go on."""
        picture = self.seen(sample)
        method = Image.Resampling.NEAREST if max(picture.size) <= AGENT.width / 2 else Image.Resampling.BILINEAR
        return np.asarray(ImageOps.pad(picture, (AGENT.width, AGENT.height), method))

    def chase(self, sample: int) -> NDArray[np.uint8]:
        """The vehicle from behind, free of any disturbance."""
        time = float(self._flight.time[sample])
        frame = self._renderer.render(
            self._chase[sample], CHASE.width, CHASE.height, FOV_DEG, time, self._drone[sample]
        )
        return frame.rgb
