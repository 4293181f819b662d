"""The gate's error rates, by simulating paired outcomes. docs/reference/gate.md prints what `power_table` returns."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from flyproof.runners.gate.paired import (
    ALPHA_OVERALL,
    ALPHA_SAFETY,
    ALPHA_SCENARIOS,
    PairedTest,
    Scenes,
    Verdict,
    gate_verdict,
    mcnemar_p,
)

TRIALS = 4000


def row(worse, better, episodes, alpha=ALPHA_OVERALL, tolerance=0.05, safety=False):
    scenes = Scenes(episodes, worse, better, worse - better, worse + better)
    return PairedTest("row", episodes, 0, 0, worse, better, scenes, alpha, tolerance, safety)


def simulate(episodes, flips, drop, tolerance=0.05, scenarios=10):
    """Shares of each verdict of the whole gate. `flips` of the verdicts change each way by chance, and `drop` more
    get worse. A third of the changed verdicts are collisions and a sixth close calls.
    """
    rng = np.random.default_rng(0)
    kinds = np.array([1 / 2, 1 / 3, 1 / 6])
    chances = [*(flips + drop) * kinds, *flips * kinds, 1 - 2 * flips - drop]
    counts = rng.multinomial(episodes // scenarios, chances, (TRIALS, scenarios))[..., :6].reshape(
        TRIALS, scenarios, 2, 3
    )
    verdicts = Counter()
    for trial in counts:
        overall = row(*trial.sum((0, 2)).tolist(), episodes, ALPHA_OVERALL, tolerance)
        safety = [row(*trial[..., kind].sum(0).tolist(), episodes, ALPHA_SAFETY, tolerance, True) for kind in (1, 2)]
        each = [
            row(*pair, episodes // scenarios, ALPHA_SCENARIOS / scenarios, tolerance) for pair in trial.sum(2).tolist()
        ]
        verdicts[gate_verdict([overall, *safety], each)] += 1
    return {verdict: verdicts[verdict] / TRIALS for verdict in Verdict}


def power_table():
    lines = []
    for flips in (0.0, 0.02, 0.05, 0.1):
        for episodes in (50, 200, 1000):
            shares = [simulate(episodes, flips, drop) for drop in (0.0, 0.1)]
            cells = [
                each[verdict] for each in shares for verdict in (Verdict.PASS, Verdict.INCONCLUSIVE, Verdict.REGRESSION)
            ]
            lines.append(f"| {flips:.0%} | {episodes} | " + " | ".join(f"{cell:.1%}" for cell in cells) + " |")
    return lines


@pytest.mark.parametrize(("worse", "better"), [(1, 0), (5, 0), (12, 4), (3, 9), (140, 100)])
def test_the_p_value_is_the_exact_binomial_one(worse, better):
    assert mcnemar_p(worse, better) == pytest.approx(binomtest(worse, worse + better, alternative="greater").pvalue)


def test_five_percent_is_spent_in_all():
    assert pytest.approx(0.05) == ALPHA_OVERALL + ALPHA_SCENARIOS + 2 * ALPHA_SAFETY


@pytest.mark.parametrize(("episodes", "flips", "tolerance"), [(200, 0.02, 0.05), (200, 0.25, 0.05), (1000, 0.25, 0.0)])
def test_equal_policies_raise_at_most_five_percent_false_alarms(episodes, flips, tolerance):
    assert simulate(episodes, flips, 0.0, tolerance)[Verdict.REGRESSION] <= 0.05


def test_nine_in_ten_ten_point_drops_are_caught_at_200_episodes():
    shares = simulate(200, 0.02, 0.1)
    assert shares[Verdict.REGRESSION] >= 0.9
    assert shares[Verdict.PASS] <= 0.005


@pytest.mark.parametrize(("episodes", "flips"), [(100, 0.0), (200, 0.02), (1000, 0.02), (1000, 0.2)])
def test_the_upper_bound_covers_the_true_drop(episodes, flips):
    draws = np.random.default_rng(1).multinomial(episodes, [flips + 0.05, flips, 0.95 - 2 * flips], TRIALS)
    assert np.mean([row(worse, better, episodes).upper_bound >= 0.05 for worse, better, _ in draws]) >= 0.935


@pytest.mark.parametrize(
    ("worse", "better", "episodes", "verdict"),
    [
        (0, 0, 5, "pass"),
        (0, 1, 5, "pass"),
        (4, 0, 20, "inconclusive"),  # p = 1/16
        (5, 0, 20, "regression"),  # p = 1/32
        (10, 0, 200, "inconclusive"),  # significant, but exactly the tolerance
        (11, 0, 200, "regression"),
        (20, 0, 1000, "pass"),  # significant, and surely within the tolerance
        (30, 30, 200, "inconclusive"),
    ],
)
def test_verdicts_at_the_edges(worse, better, episodes, verdict):
    assert row(worse, better, episodes).verdict == verdict


@pytest.mark.parametrize(("worse", "better", "then"), [(3, 0, "regression"), (2, 2, "pass")])
def test_the_number_of_episodes_that_it_asks_for_settles_it(worse, better, then):
    scale = -(-row(worse, better, 20).episodes_needed // 20)
    assert row(worse * scale, better * scale, 20 * scale).verdict == then
    assert row(worse * (scale // 2), better * (scale // 2), 20 * (scale // 2)).verdict == "inconclusive"


@pytest.mark.parametrize("size", [1, 2, 5])
def test_episodes_that_share_a_scene_and_change_together_count_once(size):
    assert Scenes.of([size] * 7 + [-size] * 2 + [0] * 31, 40 * size) == row(7, 2, 40).scenes


def test_no_number_settles_a_drop_of_exactly_the_tolerance():
    assert row(1, 0, 20).episodes_needed is None


@pytest.mark.heavy
def test_the_docs_give_the_simulated_table():
    table = "\n".join(power_table())
    print(table)
    assert table in (Path(__file__).parents[3] / "docs/reference/gate.md").read_text(encoding="utf-8")
