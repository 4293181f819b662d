from typing import get_args

import pytest
import torch

from flyproof.agents.dreamfly.frames import EGO_MOTION_WIDTH, MOST_STAGES, THINGS
from flyproof.agents.mission.prompts import PROMPT_WIDTH
from flyproof.agents.mission.tokens import TOKEN_WIDTH
from flyproof.training.diffwam.readout import geometry_of
from flyproof.training.diffwam.video import Prompt, VideoModel, noise_for
from flyproof.training.dreamfly.network import CONDITION, MASK, DreamFlyDesign, DreamFlyNetwork, MaskedDecoder
from flyproof.training.networks.heads import HeadName, make_head
from flyproof.training.networks.rewriter import INTENTION

STEPS = 6


def glances():
    shapes = (MOST_STAGES, PROMPT_WIDTH), (MOST_STAGES, THINGS, TOKEN_WIDTH), (EGO_MOTION_WIDTH,)
    return [torch.rand(STEPS, *shape) for shape in shapes]


def read_by(network, given):
    return network.remember(network.frames(*given)[None])[0][0]


@pytest.mark.parametrize("changed", range(STEPS))
@torch.no_grad()
def test_changing_frame_t_or_later_cannot_change_the_memory_that_dreamfly_reads_at_step_t(changed):
    torch.manual_seed(changed)
    network, one = DreamFlyNetwork(DreamFlyDesign()), glances()
    other = [torch.cat([kept[:changed], new[changed:]]) for kept, new in zip(one, glances(), strict=True)]
    before, after = read_by(network, one), read_by(network, other)
    assert torch.equal(before[: changed + 1], after[: changed + 1])
    assert (before[changed + 1 :] != after[changed + 1 :]).any(1).all()


@torch.no_grad()
def test_flying_a_step_at_a_time_reads_what_training_reads():
    torch.manual_seed(0)
    network, given = DreamFlyNetwork(DreamFlyDesign()), glances()
    wanted = read_by(network, given)
    memory = wanted[:1]
    for step in range(STEPS - 1):
        memory = network.decide(*(part[step] for part in given), memory)[-1]
        assert torch.allclose(memory[0], wanted[step + 1], atol=1e-4)


@torch.no_grad()
def test_without_memory_nothing_earlier_is_read():
    assert not read_by(DreamFlyNetwork(DreamFlyDesign(memory=False)), glances()).any()


@torch.no_grad()
def test_unmasking_reveals_one_move_a_pass_and_never_takes_one_back():
    torch.manual_seed(0)
    decoder, passes = MaskedDecoder(4), []
    decoder.tokens.register_forward_pre_hook(lambda _, inputs: passes.append(inputs[0][0].tolist()))
    chunk = decoder.unmask(torch.randn(1, CONDITION))[0].tolist()
    assert [tokens.count(MASK) for tokens in [*passes, chunk]] == [3, 2, 1, 0]
    assert all(token in (MASK, final) for tokens in passes for token, final in zip(tokens, chunk, strict=True))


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


@pytest.mark.parametrize(("evaluations", "decodes"), [(4, 3), (1, 0)])
@torch.no_grad()
def test_a_rollout_for_a_readout_never_finishes_the_video(evaluations, decodes):
    model, calls = VideoModel(), []
    model.patches.register_forward_hook(lambda *_: calls.append("evaluation"))
    model.paint.register_forward_hook(lambda *_: calls.append("decode"))
    prompt = Prompt(torch.zeros(1, 16, 16, 4), torch.ones(1, 2), torch.zeros(1, INTENTION))
    model.roll_out(prompt, noise_for(prompt), evaluations)
    assert (calls.count("evaluation"), calls.count("decode")) == (evaluations, decodes)


@pytest.mark.parametrize("focal", [1.0, 1.45])
def test_the_geometry_of_a_slanted_wall(focal):
    normal, axis = torch.tensor([0.28, 0.0, -0.96]), (torch.arange(16) + 0.5) / 8 - 1
    rays = torch.stack([*torch.meshgrid(axis / focal, axis / focal, indexing="xy"), torch.ones(16, 16)], dim=-1)
    frame = torch.zeros(1, 16, 16, 4)
    frame[..., 3] = (-4.8 / (rays @ normal)).log() - 1.5
    geometry = geometry_of(frame, torch.tensor([[focal, 0.0]]))
    assert float(geometry.scale) == pytest.approx(5.0, abs=0.15)
    assert (geometry.cells[0, :, :3] @ normal * geometry.scale).numpy() == pytest.approx(-4.8, abs=0.02)
    assert (geometry.cells[0, :, 5:] @ normal).numpy() == pytest.approx(1.0, abs=0.01)
