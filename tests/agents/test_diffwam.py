import math
import shutil
from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents.diffwam.agent import SHIPPED, diffwam
from flyproof.agents.learned import READER
from flyproof.agents.registry import load_agent
from flyproof.core.errors import InputError
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair


@pytest.fixture(scope="module")
def flown():
    agent, backend = load_agent("diffwam"), make_backend("bullet")
    return lambda episode, agent=agent, **options: rollout(episode, agent, backend, **options)


@pytest.mark.parametrize("scenario", ["orbit", "traverse", "land", "rotate", "detour"])
def test_the_words_decide_what_it_flies(flown, scenario):
    asked, contrary = make_pair(load_scenario(scenario), 0, "val")
    assert judge(flown(asked).flight, asked.task, asked.scene, asked.vehicle).passed
    other = flown(replace(asked, instruction=contrary.instruction)).flight
    assert not judge(other, asked.task, asked.scene, asked.vehicle).passed


@pytest.mark.parametrize(
    ("words", "moved", "turned"),
    [
        ("go forward 3.5 m", (3.5, 0, 0), 0),
        ("fly 6 ft ahead", (1.83, 0, 0), 0),
        ("climb 80cm, then turn left 45 degrees", (0, 0, 0.8), 45),
        ("Stay where you are", (0, 0, 0), 0),
    ],
)
def test_it_flies_any_stated_amount(flown, words, moved, turned):
    episode = make_episode(load_scenario("forward"), 2, "val")
    flight, yaw = flown(replace(episode, instruction=words)).flight, episode.start.yaw
    x, y, z = flight.position[-1] - flight.position[0]
    level = complex(x, y) * np.exp(-1j * yaw)
    assert [level.real, level.imag, z] == pytest.approx(moved, abs=0.25)
    assert math.degrees(flight.yaw[-1] - yaw) == pytest.approx(turned, abs=8)


def test_it_circles_when_no_direction_is_stated(flown):
    episode = make_episode(load_scenario("orbit"), 0, "val")
    thing = episode.scene.objects[episode.target]
    flight = flown(replace(episode, instruction=f"Circle the {thing.traits['color']} {thing.kind}")).flight
    assert judge(flight, episode.task.model_copy(update={"stages": (_either(episode.task.stages[0]),)})).passed


def _either(orbit):
    return orbit.model_copy(update={"direction": "either"})


@pytest.mark.parametrize("words", ["Fly through the blue hoop", "Make me a coffee"])
def test_it_declines_what_is_not_there_and_what_makes_no_sense(flown, words):
    episode = make_episode(load_scenario("navigate"), 0, "val")
    assert judge(flown(replace(episode, instruction=words)).flight, episode.task).cause.key == "declined"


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
    stages = [plan["notes"]["stage"] for plan in result.plans if plan["notes"]]
    assert stages == sorted(stages)
    assert set(stages) == {1, 2}
    assert judge(result.flight, episode.task).passed


def test_it_goes_to_a_thing_with_no_depth_sensor(flown):
    episode = make_episode(load_scenario("navigate"), 0, "val")
    assert judge(flown(episode, diffwam(depth=False)).flight, episode.task).passed


@pytest.mark.parametrize("readout", ["full", "flash"])
def test_the_words_reach_a_readout_only_through_the_world_model(readout):
    agent, episode = diffwam(readout=readout), make_episode(load_scenario("navigate"), 0, "val")
    observation = Simulation(episode, make_backend("bullet")).read(agent.card.request)
    agent.reset(0)
    agent.mission.obey(agent.hear(observation))
    inputs = agent.inputs(observation)
    motion = agent.propose(inputs).motion
    assert motion[-1, 0] > 2
    # The features are a function of these weights, and the readout's own are left alone.
    blind = diffwam(readout=readout)
    for name in (name for name in blind.network.weights if name.startswith("video.")):
        blind.network.weights[name][...] = 0
    blanked = blind.propose(inputs).motion
    assert np.linalg.norm((blanked - motion)[-1, :3]) > 1
    assert np.array_equal(blind.propose(inputs | {"intention": -inputs["intention"]}).motion, blanked)


def test_an_unknown_readout_is_named():
    with pytest.raises(InputError, match="flash"):
        diffwam(readout="flesh")


def test_a_reader_of_ones_own_is_used_and_a_wrong_file_is_refused(tmp_path):
    own = shutil.copy(READER, tmp_path / "reader.safetensors")
    assert diffwam(reader=own).reader.path == own
    with pytest.raises(InputError, match="vision"):
        diffwam(vision=SHIPPED)
