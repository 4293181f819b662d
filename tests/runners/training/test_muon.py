import pytest
import torch

from flyproof.runners.training.muon import Muon


def descend(make_optimiser, shape):
    generator = torch.Generator().manual_seed(0)
    matrix, unused = torch.nn.Parameter(torch.randn(shape, generator=generator)), torch.nn.Parameter(torch.ones(shape))
    start, optimiser = matrix.detach().clone(), make_optimiser([matrix, unused])
    for _ in range(3):
        matrix.grad = torch.randn(shape, generator=generator)
        optimiser.step()
    assert (unused == 1).all()
    return matrix.detach() - start, optimiser.state_dict()["state"]


@pytest.mark.parametrize("shape", [(32, 48), (48, 32), (32, 32)])
@pytest.mark.parametrize(("precision", "tolerance"), [(torch.bfloat16, 1e-6), (torch.float32, 0.08)])
def test_it_steps_as_torch_does_and_keeps_the_state_that_stored_checkpoints_hold(shape, precision, tolerance):
    settings = {"lr": 0.01, "weight_decay": 0.05, "ns_steps": 4, "adjust_lr_fn": "match_rms_adamw"}
    expected, expected_state = descend(lambda matrices: torch.optim.Muon(matrices, **settings), shape)

    change, state = descend(lambda matrices: Muon(matrices, 0.01, precision), shape)

    assert (change - expected).norm() <= tolerance * expected.norm()
    torch.testing.assert_close(state, expected_state)
