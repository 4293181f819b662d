"""The gate's error rates, by simulating paired outcomes. docs/reference/gate.md prints what `power_table` returns."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from flyproof.runners import compare
from flyproof.runners.gate.paired import (
    ALPHA_OVERALL,
    ALPHA_SAFETY,
    ALPHA_SCENARIOS,
    GateDecision,
    PairedTest,
    Scenes,
    gate_verdict,
    mcnemar_p,
    objections,
    scenario_alpha,
)

TRIALS = 4000


def row(worse, better, episodes, alpha=ALPHA_OVERALL, tolerance=0.05, safety=False, baseline=0):
    scenes = Scenes(episodes, worse, better, worse - better, worse + better)
    return PairedTest("row", episodes, baseline, 0, worse, better, scenes, alpha, tolerance, safety)


def draw(episodes, flips, drop, scenarios=10, incidents=0.5, trials=TRIALS):
    """(trials, scenarios, 8) counts: a plain failure, a collision and a close call that broke; the same three that were
    fixed; passed on both sides; failed on both.

    `flips` of the verdicts change each way by chance, and `drop` more break. `incidents` of the changed verdicts are
    collisions or close calls, two to one. Four in five of the unchanged ones are passes.
    """
    kinds = np.array([1 - incidents, incidents * 2 / 3, incidents / 3])
    same = (1 - 2 * flips - drop) * np.array([0.8, 0.2])
    chances = [*(flips + drop) * kinds, *flips * kinds, *same]
    return np.random.default_rng(0).multinomial(episodes // scenarios, chances, (trials, scenarios))


def decide(counts, tolerance=0.05):
    """The gate's verdict on one trial, from its counts: pairing each episode would take a hundred times as long."""
    total, groups = counts.sum(0).tolist(), counts.tolist()
    episodes, size = sum(total), sum(groups[0])
    main = [row(sum(total[:3]), sum(total[3:6]), episodes, ALPHA_OVERALL, tolerance)]
    main += [row(total[kind], total[3 + kind], episodes, ALPHA_SAFETY, tolerance, True) for kind in (1, 2)]
    each = [row(sum(of[:3]), sum(of[3:6]), size, 0, tolerance, baseline=sum(of[:3]) + of[6]) for of in groups]
    alpha = scenario_alpha([test.scenes for test in each])
    incidents = [row(sum(of[1:3]), sum(of[4:6]), size, 0, tolerance, True, sum(of[4:6])) for of in groups]
    return gate_verdict(objections(main, [replace(test, alpha=alpha) for test in each], incidents))


def simulate(episodes, flips, drop, tolerance=0.05, **options):
    """Shares of each verdict of the whole gate."""
    trials = draw(episodes, flips, drop, **options)
    verdicts = Counter(decide(counts, tolerance) for counts in trials)
    return {verdict: verdicts[verdict] / len(trials) for verdict in GateDecision}


def power_table():
    lines = []
    for flips in (0.0, 0.02, 0.05, 0.1):
        for episodes in (50, 200, 1000):
            equal, dropped = (simulate(episodes, flips, drop) for drop in (0.0, 0.1))
            order = (GateDecision.PASS, GateDecision.INCONCLUSIVE, GateDecision.REGRESSION)
            cells = [each[verdict] for each in (equal, dropped) for verdict in order]
            cells.append(simulate(episodes, flips, 0.0, incidents=0)[GateDecision.PASS])
            lines.append(f"| {flips:.0%} | {episodes} | " + " | ".join(f"{cell:.1%}" for cell in cells) + " |")
    return lines


def test_the_simulation_decides_as_the_gate_does(fake_run):
    template, verdicts = fake_run("template", "PFCN"), Counter()
    results = dict(zip("PFCN", template.results, strict=True))

    def run(counts, letters):
        flown = [
            results[letter].model_copy(update={"id": f"s{number}-{seed}", "scenario": f"s{number}", "seed": seed})
            for number, of in enumerate(counts)
            for seed, letter in enumerate(np.repeat(list(letters), of))
        ]
        return replace(template, info=template.info.model_copy(update={"episodes": flown}), results=tuple(flown))

    for flips, drop, tolerance in ((0.01, 0.0, 5), (0.05, 0.05, 5), (0.2, 0.0, 30)):
        for counts in draw(60, flips, drop, scenarios=6, trials=40):
            verdict = compare(run(counts, "PPPFCNPF"), run(counts, "FCNPPPPF"), tolerance=tolerance).verdict
            assert verdict == decide(counts, tolerance / 100)
            verdicts[verdict] += 1
    assert len(verdicts) == 3


def test_scenarios_share_their_level_only_with_those_that_could_use_it():
    def alpha(*changed):
        return scenario_alpha([Scenes(20, count, 0, count, count) for count in changed])

    assert alpha(10, *[1] * 19) == alpha(0, 0) == ALPHA_SCENARIOS
    assert alpha(*[20] * 8) == ALPHA_SCENARIOS / 8


@pytest.mark.parametrize("changed", [[7] * 3, [7, 8, 9, 12, 3], [10] * 20, [9] * 5 + [2] * 30, [40] * 10])
def test_the_scenarios_together_raise_no_more_false_alarms_than_their_level(changed):
    """Exactly: between equal policies, each changed scene goes either way by the toss of a coin."""
    alpha = scenario_alpha([Scenes(40, count, 0, count, count) for count in changed])
    chances = [
        sum(math.comb(count, worse) for worse in range(count + 1) if mcnemar_p(worse, count - worse) <= alpha)
        / 2**count
        for count in changed
    ]
    assert sum(chances) <= ALPHA_SCENARIOS


@pytest.mark.parametrize(("worse", "better"), [(1, 0), (5, 0), (12, 4), (3, 9), (140, 100)])
def test_the_p_value_is_the_exact_binomial_one(worse, better):
    assert mcnemar_p(worse, better) == pytest.approx(binomtest(worse, worse + better, alternative="greater").pvalue)


def test_five_percent_is_spent_in_all():
    assert pytest.approx(0.05) == ALPHA_OVERALL + ALPHA_SCENARIOS + 2 * ALPHA_SAFETY


@pytest.mark.parametrize(("episodes", "flips", "tolerance"), [(200, 0.02, 0.05), (200, 0.25, 0.05), (1000, 0.25, 0.0)])
def test_equal_policies_raise_at_most_five_percent_false_alarms(episodes, flips, tolerance):
    assert simulate(episodes, flips, 0.0, tolerance, trials=2000)[GateDecision.REGRESSION] <= 0.05


def test_nine_in_ten_ten_point_drops_are_caught_at_200_episodes():
    shares = simulate(200, 0.02, 0.1, trials=2000)
    assert shares[GateDecision.REGRESSION] >= 0.9
    assert shares[GateDecision.PASS] <= 0.005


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
@pytest.mark.parametrize("scenarios", [2, 10, 50])
def test_false_alarms_stay_under_five_percent_with_no_tolerance(scenarios):
    rates = [
        simulate(episodes, flips, 0.0, 0.0, scenarios=scenarios)[GateDecision.REGRESSION]
        for episodes in (200, 1000, 5000)
        for flips in (0.05, 0.25)
    ]
    print(f"{scenarios} scenarios: at most {max(rates):.1%} false alarms")
    assert max(rates) <= 0.05


@pytest.mark.heavy
def test_the_docs_give_the_simulated_table():
    table = "\n".join(power_table())
    print(table)
    assert table in (Path(__file__).parents[3] / "docs/reference/gate.md").read_text(encoding="utf-8")
