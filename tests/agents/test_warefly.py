from dataclasses import replace

import pytest

from flyproof.agents.registry import load_agent
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_pair


@pytest.mark.parametrize("scenario", ["approach", "follow"])
def test_the_words_decide_which_worker(scenario):
    agent, (asked, contrary) = load_agent("warefly"), make_pair(load_scenario(scenario), 0, "val")
    for instruction, passes in ((asked.instruction, True), (contrary.instruction, False)):
        flight = rollout(replace(asked, instruction=instruction), agent, make_backend("bullet")).flight
        assert judge(flight, asked.task).passed == passes
