from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

from flyproof.agents import Agent, AgentCard, Decline, Velocities
from flyproof.agents.registry import load_agent
from flyproof.core.errors import InputError
from flyproof.runners.rollout import rollout
from flyproof.scenarios.episode import InstructionChange
from flyproof.scenarios.flight import Ending
from flyproof.scenarios.vehicle import load_vehicle

NEW = "Land on the red pad instead."


@pytest.fixture
def changing(episode):
    return replace(episode, changes=(InstructionChange(1.0, NEW),), vehicle=load_vehicle("inventory"))


def words_in(request):
    return (
        request["language"]["task"][0][0]
        if "language" in request
        else next(request[key] for key in ("prompt", "instruction", "instr") if key in request)
    )


def test_each_protocol_hears_new_words_after_it_has_stopped_and_can_decline(
    stand_in, protocol, agent_file, changing, backend
):
    server = stand_in(protocol, lambda request: {"actions": np.array([[0.0, 0, 0, 0, 1, words_in(request) == NEW]])})
    action = {"columns": ["x", "y", "z", "yaw", "stop", "decline"]}
    flight = rollout(changing, load_agent(agent_file(server.url, action=action)), backend).flight
    assert [words_in(request) for request in server.requests] == [changing.instruction, NEW]
    assert flight.ending == Ending.DECLINED


def test_a_last_plan_is_dropped_for_new_words_and_a_reply_may_give_its_reason(stand_in, changing, backend):
    last = {"actions": np.tile([0, 0, 0, 0.2], (50, 1)), "done": True, "decline": False}
    server = stand_in("openpi", lambda request: {"decline": "No red pad."} if request["prompt"] == NEW else last)
    flight = rollout(changing, load_agent(server.url), backend).flight
    assert (flight.ending_detail, len(server.requests)) == ("No red pad.", 2) and flight.time[-1] < 3


def test_a_server_is_sent_the_sensors_that_its_wiring_names(stand_in, agent_file, changing, backend):
    server, seen = stand_in("openpi", lambda request: {"actions": np.array([[0, 0, 0, 1.0]])}), []
    wiring = {"cameras": {"down": "wrist"}, "camera_depths": {"down": "far"}, "intrinsics": {"down": "k"}}
    wiring |= {"ranges": {"below": "height"}, "imu": "imu", "history": 2, "axes": "fru", "length": "cm"}
    agent = load_agent(agent_file(server.url, observation=wiring | {"image_size": [16, 8]}))
    rollout(changing, agent, backend, calls=9, on_answer=lambda shown, _: seen.append(shown))
    sent, down = server.requests[-1], [each.cameras["down"] for each in seen[-3:]]
    assert np.array_equal(sent["wrist"], [each.image for each in down]) and sent["observation/image"].shape == (
        3,
        8,
        16,
        3,
    )
    assert sent["far"][-1] == pytest.approx(100 * down[-1].depth, rel=1e-5)
    assert sent["k"] == pytest.approx(np.array([[8, 0, 7.5], [0, 8, 3.5], [0, 0, 1]]))
    assert sent["height"] == pytest.approx([100 * changing.start.z], abs=5)
    # On Unreal's axes a turn to the left is negative.
    assert sent["imu"][2] == pytest.approx(981, abs=20) and sent["imu"][5] == pytest.approx(-1, abs=0.1)
    with pytest.raises(InputError, match="history does not apply"):
        load_agent(agent_file(stand_in("groot", dict).url, observation={"history": 2}))


def leaves(value):
    if is_dataclass(value):
        return [type(value), *(leaves(getattr(value, field.name)) for field in fields(value))]
    if isinstance(value, dict):
        return {key: leaves(each) for key, each in value.items()}
    return [type(value), *map(leaves, value)] if isinstance(value, tuple) else np.asarray(value).tolist()


def test_a_served_agent_is_given_the_same_sensors_and_words_as_in_process(served, changing, backend):
    seen = []

    class Everything(Agent):
        card = AgentCard(
            (8, 8), True, sensors=("left", "above", "imu"), image_sizes={"down": (4, 6)}, history=1, rate=2
        )

        def act(self, observation):
            seen.append(leaves(observation))
            return Decline("No red pad.") if observation.instruction == NEW else Velocities([0, 0, 0, 1], 1.0)

    for agent in (Everything(), load_agent(served(Everything))):
        assert rollout(changing, agent, backend).flight.ending_detail == "No red pad."
    assert len(seen) == 6 and seen[:3] == seen[3:]
