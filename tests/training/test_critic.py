import numpy as np
import torch

from flyproof.agents.diffwam.frames import small_frame
from flyproof.agents.vision.crops import readable
from flyproof.core.frames import turned
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.diffwam.critic import Faults, best_of, reprojection_error
from flyproof.training.vision.truth import Sights


def test_only_the_true_motion_maps_one_frame_onto_the_next():
    episode = make_episode(load_scenario("navigate"), 0, "val")
    start, motion = np.array([*episode.start, -0.3]), np.array([0.8, 0.5, 0.3, 0.3, -0.15])
    after, sights = start + np.array([*turned(motion, start[3]), *motion[3:]]), Sights(episode.scene, episode.vehicle)
    frames = [sights.view(state, 0.0, 128, 90.0).frame for state in (start, after)]
    first, later = (torch.tensor(small_frame(each.rgb, readable(each.depth))[None]) for each in frames)

    def error(guess):
        return reprojection_error(first, later, torch.tensor(guess[None]).float(), torch.tensor([[1.0, -0.3]]))

    assert all(error(motion) < 0.9 * error(motion * (1 - 2 * flipped)) for flipped in np.eye(5))


def test_the_winner_is_chosen_among_its_own_candidates_and_mostly_by_alignment():
    alignment, other = torch.tensor([5.0, 4.0, 6.0, 0.1, 0.3, 0.2]), torch.tensor([1.0, 2.0, 3.0, 2.0, 1.0, 3.0])
    assert best_of(Faults(alignment, other, other, -other), candidates=3).tolist() == [1, 3]
