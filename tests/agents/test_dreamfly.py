from dataclasses import replace

import pytest
import torch

from flyproof.agents.dreamfly.policy import CONDITION, MASK, DreamFlyDesign, DreamFlyPolicy, MaskedDecoder
from flyproof.agents.registry import load_agent
from flyproof.agents.sizes import Widths
from flyproof.envs.backends import make_backend
from flyproof.envs.simulation import Simulation
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.scenario import load_scenario, make_episode, make_pair

STEPS = 9


@pytest.fixture(scope="module")
def agent():
    return load_agent("dreamfly")


def read_by(policy, digests, ego_motion):
    return policy.remember(policy.frames(digests, torch.ones(2, 96), ego_motion)[None])[0][0]


@pytest.mark.parametrize("changed", range(STEPS))
@torch.no_grad()
def test_changing_frame_t_or_later_cannot_change_the_memory_read_at_step_t(agent, changed):
    torch.manual_seed(changed)
    digests, ego_motion = torch.randn(2, STEPS, 2, 270), torch.randn(2, STEPS, 6)
    digests[1, :changed], ego_motion[1, :changed] = digests[0, :changed], ego_motion[0, :changed]
    before, after = (read_by(agent.network.policy, *frames) for frames in zip(digests, ego_motion, strict=True))
    assert torch.equal(before[: changed + 1], after[: changed + 1])
    assert (before[changed + 1 :] != after[changed + 1 :]).any(1).all()


@torch.no_grad()
def test_flying_a_step_at_a_time_reads_what_training_reads(agent):
    torch.manual_seed(0)
    policy, digests, ego_motion, state = agent.network.policy, torch.randn(STEPS, 2, 270), torch.randn(STEPS, 6), None
    for step, wanted in enumerate(read_by(policy, digests, ego_motion)):
        read, state = policy.remember(
            policy.frames(digests[step, None], torch.ones(2, 96), ego_motion[step, None])[None], state
        )
        assert torch.allclose(read[0, 0], wanted, atol=1e-4)


@torch.no_grad()
def test_without_memory_nothing_earlier_is_read():
    policy = DreamFlyPolicy(Widths(), DreamFlyDesign(memory=False))
    assert not read_by(policy, torch.randn(STEPS, 2, 270), torch.randn(STEPS, 6)).any()


@torch.no_grad()
def test_unmasking_reveals_one_move_a_pass_and_never_takes_one_back():
    torch.manual_seed(0)
    decoder, passes = MaskedDecoder(4), []
    decoder.tokens.register_forward_pre_hook(lambda _, inputs: passes.append(inputs[0][0].tolist()))
    chunk, _ = decoder.unmask(torch.randn(1, CONDITION))
    assert [tokens.count(MASK) for tokens in [*passes, chunk]] == [3, 2, 1, 0]
    assert all(token in (MASK, final) for tokens in passes for token, final in zip(tokens, chunk, strict=True))


def test_it_plans_four_moves_and_flies_the_first(agent):
    agent.reset(0)
    plan = agent.act(Simulation(make_episode(load_scenario("route"), 0, "val"), make_backend("bullet")).observe())
    planned = plan.notes["chunk"].split()
    assert len(planned) == 4
    assert [move.name.lower() for move in plan.moves] == planned[:1]


@pytest.mark.parametrize("scenario", ["route", "navigate"])
def test_the_words_decide_where_it_goes(agent, scenario):
    asked, contrary = make_pair(load_scenario(scenario), 0, "val")
    for instruction, passes in ((asked.instruction, True), (contrary.instruction, False)):
        flight = rollout(replace(asked, instruction=instruction), agent, make_backend("bullet")).flight
        assert judge(flight, asked.task).passed == passes
