import numpy as np
import pytest

from flyproof.training.datasets.demonstration import Demonstration, hold_stop
from flyproof.training.datasets.normalisation import normalisation_statistics

FRAMES = np.arange(5000)
COLUMNS = {
    "one stop": FRAMES == 4999,
    "no stop": 0 * FRAMES,
    "a fixed tilt": np.full(5000, -0.26),
    "noise": np.random.default_rng(0).normal(0, 1e-5, 5000),
    "one short turn": np.where(FRAMES < 10, -1.5, 1e-6 * FRAMES),
    "a cruise": np.sin(FRAMES / 100),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_mode_gives_small_numbers_even_a_little_off_the_data(name):
    values = COLUMNS[name].astype(float)[:, None]
    figures = normalisation_statistics(values)
    for offset, limit in ((0, 1), (0.1, 2)):
        for low, high in (("min", "max"), ("q01", "q99"), ("q10", "q90")):
            centre, half = (figures[high] + figures[low]) / 2, (figures[high] - figures[low]) / 2
            assert np.abs((values + offset - centre) / half).max() <= limit + 1e-9
        assert np.abs((values + offset - figures["mean"]) / figures["std"]).max() <= 4 + limit + 1e-9


def test_a_column_that_varies_keeps_its_true_range_mean_and_deviation():
    figures = normalisation_statistics(np.array([[-1.0], [0.0], [0.0], [1.0]]))
    assert [figures[key].item() for key in ("min", "max", "mean", "std")] == pytest.approx([-1, 1, 0, 0.5**0.5])


def flight(count, stops):
    frames, actions = np.arange(count), np.zeros((count, 6))
    actions[-1, 5] = stops
    return Demonstration({"forward": frames}, {}, frames, frames, actions, frames, False, None)


@pytest.mark.parametrize("count", [1, 60, 600, 6000])
def test_the_stop_survives_a_trainers_own_quantiles_and_begins_whole_chunks(count):
    held = hold_stop(flight(count, stops=True))
    stop = held.actions[:, 5]
    assert np.quantile(stop, 0.99) == 1
    assert np.lib.stride_tricks.sliding_window_view(stop, 16)[:, 0].any()
    assert np.array_equal(stop == 1, held.images["forward"] == count - 1)
    assert np.array_equal(held.states[:count], np.arange(count))


def test_a_flight_that_the_simulator_ends_gains_no_stop():
    assert hold_stop(flight(60, stops=False)).actions.tolist() == np.zeros((60, 6)).tolist()
