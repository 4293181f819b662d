from dataclasses import replace
from typing import get_args

import pytest
import torch

from flyproof.agents.networks.heads import HeadName, make_head
from flyproof.agents.registry import load_agent
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_pair


@pytest.mark.parametrize("name", get_args(HeadName))
def test_each_head_learns_the_action_of_each_condition(name):
    torch.manual_seed(0)
    conditions, actions = torch.eye(4), torch.tensor([[1.0, -0.5], [-1.0, 0.0], [0.0, 2.0], [0.5, 0.5]])
    head = make_head(name, 4, 2)
    optimiser = torch.optim.Adam(head.parameters())
    for step in range(200):
        optimiser.param_groups[0]["lr"] = 0.004 * (1 - step / 200)
        optimiser.zero_grad()
        head.loss(conditions.repeat(8, 1), actions.repeat(8, 1)).backward()
        optimiser.step()
    assert torch.allclose(head.decode(conditions), actions, atol=0.15)


@pytest.mark.parametrize("scenario", ["approach", "follow"])
def test_the_words_decide_which_worker(scenario):
    agent, (asked, contrary) = load_agent("warefly"), make_pair(load_scenario(scenario), 0, "val")
    for instruction, passes in ((asked.instruction, True), (contrary.instruction, False)):
        flight = rollout(replace(asked, instruction=instruction), agent, make_backend("bullet")).flight
        assert judge(flight, asked.task).passed == passes
