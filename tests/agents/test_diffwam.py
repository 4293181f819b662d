from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from flyproof.agents.diffwam.agent import SETTLING, DiffWam, Mission
from flyproof.agents.diffwam.geometry import geometry_of, rays, sensed_log_depth
from flyproof.agents.diffwam.readout import camera_rotations
from flyproof.agents.diffwam.reconstruction import Reconstruction
from flyproof.agents.registry import load_agent
from flyproof.agents.situation import METRES, sighting_of, unaided
from flyproof.core.errors import InputError
from flyproof.envs.backends import make_backend
from flyproof.envs.observation import Odometry
from flyproof.envs.simulation import Simulation
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair


@pytest.fixture(scope="module")
def flown():
    agent, backend = load_agent("diffwam"), make_backend("bullet")
    return lambda episode, agent=agent, **options: rollout(episode, agent, backend, **options)


@pytest.mark.parametrize("scenario", ["orbit", "traverse", "land", "rotate"])
def test_the_words_decide_what_it_flies(flown, scenario):
    asked, contrary = make_pair(load_scenario(scenario), 0, "val")
    assert judge(flown(asked).flight, asked.task).passed
    assert not judge(flown(replace(asked, instruction=contrary.instruction)).flight, asked.task).passed


def test_it_needs_the_camera(flown):
    episode = make_episode(load_scenario("orbit"), 0, "val")
    assert not judge(flown(episode, ablate="vision").flight, episode.task).passed


def test_a_flight_does_not_depend_on_the_one_before(flown):
    first, other = (make_episode(load_scenario("traverse"), seed, "val") for seed in (1, 2))
    before, _, after = flown(first), flown(other), flown(first)
    assert np.array_equal(before.flight.position, after.flight.position)


def test_a_mission_is_flown_a_stage_at_a_time(flown):
    episode = make_episode(load_scenario("mission"), 1, "val")
    result = flown(episode, load_agent("diffwam-flash"))
    stages = [plan["notes"]["stage"] for plan in result.plans]
    assert stages == sorted(stages)
    assert set(stages) == {1, 2}
    assert judge(result.flight, episode.task).passed


def test_it_lands_with_geometry_from_the_depth_sensor(flown):
    episode = make_episode(load_scenario("land"), 0, "val")
    assert judge(flown(episode, DiffWam(depth=True)).flight, episode.task).passed


@pytest.mark.parametrize(
    ("readout", "evaluations", "decodes"), [("full", 4, 3), ("flash", 1, 0), ("reconstruct", 4, 4)]
)
def test_only_generate_then_reconstruct_finishes_the_video(readout, evaluations, decodes):
    agent, calls = DiffWam(readout=readout), []
    agent.reset(0)
    agent.network.video.video_in.register_forward_hook(lambda *_: calls.append("evaluation"))
    agent.network.video.video_out.register_forward_hook(lambda *_: calls.append("decode"))
    plan = agent.act(Simulation(make_episode(load_scenario("navigate"), 0, "val"), make_backend("bullet")).observe())
    assert (calls.count("evaluation"), calls.count("decode")) == (evaluations, decodes)
    assert plan.positions.shape == (38, 3)
    assert plan.positions[-1, 2] > 1  # forwards


def test_an_unknown_readout_is_named():
    with pytest.raises(InputError, match="flash"):
        DiffWam(readout="flesh")


def test_camera_rotations_agree_with_scipy():
    yaw, tilt = np.random.default_rng(0).uniform(-1.5, 1.5, (2, 20)) * [[3], [1]]
    wanted = Rotation.from_euler("ZY", np.column_stack([yaw, -tilt])).as_matrix()
    assert camera_rotations(torch.tensor(yaw), torch.tensor(tilt)).numpy() == pytest.approx(wanted)


def test_the_geometry_of_a_slanted_wall():
    normal = torch.tensor([0.28, 0.0, -0.96])
    geometry = geometry_of(sensed_log_depth((-4.8 / (rays(128) @ normal))[None]))
    assert float(geometry.scale) == pytest.approx(5.0, abs=0.15)
    positions, normals, valid = geometry.cells[0, ..., :3], geometry.cells[0, ..., 3:6], geometry.cells[0, ..., 7]
    assert (positions @ normal * geometry.scale).numpy() == pytest.approx(-4.8, abs=0.02)
    assert (normals @ normal).numpy() == pytest.approx(1.0, abs=0.01)
    assert valid.all()


def test_with_no_valid_depth_the_scale_is_one():
    geometry = geometry_of(sensed_log_depth(torch.full((1, 128, 128), torch.inf)))
    assert float(geometry.scale) == 1
    assert not geometry.cells.any()


def test_a_reconstructed_path_is_scaled_by_the_median_ratio_of_depths():
    metric = torch.full((1, 16, 16), 6.0)
    metric[:, :4] = 50.0  # a quarter of it, which a mean would follow
    found = Reconstruction(torch.ones(1, 4, 5), torch.full((1, 4, 4), 2.0).log(), torch.zeros(1, 1))
    assert found.in_metres(metric.log())[0, 0].tolist() == pytest.approx([3, 3, 3, 1, 1])


def test_a_later_stage_counts_from_its_own_start_and_recalls_the_first_frame():
    def at(x, y, yaw, flown):
        return Odometry(np.array([x, y, 0.0]), yaw, np.zeros(3), flown, np.zeros(3), np.eye(3), -0.2)

    glimpse = np.array([*sighting_of(np.array([8.0, 2.0, -1.0])), 5.0, 0, 0, 0, 0])
    mission = Mission(np.array([glimpse, glimpse]), at(0, 0, 0, 0))
    assert mission.situation(0.0, at(0, 0, 0, 0)) == pytest.approx(unaided(-0.2))
    assert not mission.hear(5.0, glimpse, completion=0.9)
    mission.situation(5.0 + SETTLING / 2, at(4, 0, 0, 4))
    assert mission.stage == 0
    told = mission.situation(5.0 + SETTLING, at(4, 0, np.pi / 2, 4))
    assert mission.stage == 1
    assert told[:9] == pytest.approx(unaided(-0.2)[:9])
    assert told[10:13] * METRES == pytest.approx([2, -4, -1])
    assert not mission.hear(7.0, glimpse, completion=0.1)
    assert mission.hear(8.0, glimpse, completion=0.9)
