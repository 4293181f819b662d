"""Whether a policy could see in a real episode. The contract's scenes have no walls or roof to keep light out."""

import numpy as np
from numpy.typing import NDArray

from flyproof.envs.backend import Backend, camera_pose
from flyproof.envs.camera import Renderer
from flyproof.envs.contract import BackendFinding
from flyproof.envs.proving_ground import COLOURS, dominant_channel
from flyproof.envs.simulation import Simulation
from flyproof.scenarios.scenario import Scenario, make_episode
from flyproof.scenarios.vehicle import Vehicle

SIZE = 128  # px
DARKEST, BRIGHTEST = 40, 235  # of 255, for the median pixel below the horizon
RED_CRATE = {"name": "lighting", "stages": [{"task": "navigate", "kinds": ["crate"], "colors": ["red"]}]}


def first_view(backend: Backend, vehicle: Vehicle) -> tuple[BackendFinding, NDArray[np.uint8]]:
    """The start of an episode, in which the hall must be lit and the target must show its colour where it stands."""
    episode = make_episode(Scenario.model_validate(RED_CRATE), 0, "val", vehicle=vehicle)
    Simulation(episode, backend)
    state, image = backend.state(), backend.capture(episode.start_tilt, SIZE, SIZE).rgb
    camera = camera_pose(vehicle, state.position, state.quaternion, episode.start_tilt)
    ids = Renderer(episode.scene).render(camera, SIZE, SIZE, vehicle.camera.fov_deg).ids
    on_target = np.asarray(ids == episode.target)
    floor = float(np.median(image[SIZE // 2 :]))
    channel = dominant_channel(np.median(image[on_target], axis=0)) if on_target.any() else None
    detail = (
        f"inside a warehouse the floor has brightness {floor:.0f} of 255 ({DARKEST} to {BRIGHTEST} allowed), "
        f"and a red crate shows as {COLOURS[channel]}"
    )
    return BackendFinding("lighting", DARKEST <= floor <= BRIGHTEST and channel == 0, detail), image
