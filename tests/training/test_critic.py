import numpy as np
import pytest
import torch

from flyproof.agents.diffwam.geometry import sensed_log_depth
from flyproof.agents.diffwam.readout import camera_rotations
from flyproof.agents.networks.encoder import scaled
from flyproof.core.frames import turned
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.diffwam.critic import Faults, best_of, reprojection_error
from flyproof.training.diffwam.readouts import pose_loss
from flyproof.training.samples import Filmer


def test_only_the_true_motion_maps_one_frame_onto_the_next():
    episode = make_episode(load_scenario("navigate"), 0, "val")
    filmer, start, motion = Filmer(episode), np.array([*episode.start, -0.3]), np.array([0.8, 0.5, 0.3, 0.3, -0.15])
    after = start + np.array([*turned(motion, start[3]), *motion[3:]])
    frames = [filmer.view(state, 0.0, 128) for state in (start, after)]
    first, later = (scaled(torch.tensor(each.rgb)).view(1, 32, 4, 32, 4, 3).mean((2, 4)) for each in frames)

    def error(guess):
        depth = sensed_log_depth(torch.tensor(frames[0].depth[None]))
        return reprojection_error(first, later, torch.tensor(guess[None]).float(), depth, torch.tensor([-0.3]))

    assert all(error(motion) < 0.8 * error(motion * (1 - 2 * flipped)) for flipped in np.eye(5))


def test_the_winner_is_chosen_among_its_own_candidates_and_mostly_by_alignment():
    alignment, other = torch.tensor([5.0, 4.0, 6.0, 0.1, 0.3, 0.2]), torch.tensor([1.0, 2.0, 3.0, 2.0, 1.0, 3.0])
    assert best_of(Faults(alignment, other, other, -other), candidates=3).tolist() == [1, 3]


def test_the_pose_loss_is_the_error_over_the_scale_plus_the_squared_angle():
    motion, tilt = torch.zeros(1, 1, 5), torch.zeros(1, 1)
    turned_away = camera_rotations(torch.full((1, 1), 2.0), tilt)
    assert pose_loss(motion[..., :3], turned_away, motion, tilt, torch.ones(1)) == pytest.approx(0.2 * 4, abs=1e-3)
    near, far = (
        pose_loss(motion[..., :3] + unit, camera_rotations(tilt, tilt), motion, tilt, torch.tensor(unit))
        for unit in (1.0, 3.0)
    )
    assert near == pytest.approx(far)
    assert near > 1
