"""Measures the search against random sampling: `python tests/runners/falsify/benchmark.py OUT`. It resumes.

Random draws do not depend on the policy, so one long unguided search flies them for all the faults at once.
"""

import sys
from collections import Counter
from pathlib import Path

from planted import FAULTS

from flyproof.runners.falsify import falsify
from flyproof.runners.falsify.trials import TRIAL, Trial
from flyproof.runners.records import EpisodeRecord

BUDGET, SEEDS, RANDOM_FLIGHTS = 250, (2, 3, 4), 2400
TOO_SHORT = 0.7  # m; a fault that gives less fails no episode


def search(out, faults, **options):
    (agent := out.with_suffix(".yaml")).write_text(
        f"agent: {Path(__file__).resolve().with_name('planted.py')}:Planted\nfaults: {faults}\n"
    )
    return falsify(str(agent), "navigate", out, workers=0, video="none", **options)


def main(out):
    out.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS:
        for name in FAULTS:
            findings = search(out / f"{name}-{seed}", name, budget=BUDGET, seed=seed)
            print(f"{name}, seed {seed}: {findings.scenes} scenes in {BUDGET} flights", flush=True)
            for case in findings.cases:
                print(f"  {case.loose_after} of {case.loose_before} loose objects kept. {case.sentence}", flush=True)
    findings = search(out / "random", " ".join(FAULTS), budget=RANDOM_FLIGHTS, guided=False)
    met = Counter()
    for folder in (out / "random" / "episodes").glob("search-*"):
        if Trial.read(folder / TRIAL).outcome == "failed":
            episode = EpisodeRecord(folder).saved.load()
            met.update(name for name, fault in FAULTS.items() if fault(episode) > TOO_SHORT)
    for name in FAULTS:
        rate = met[name] / findings.searched
        print(f"{name}, at random: {met[name]} in {findings.searched} = {rate:.2%}, or {BUDGET * rate:.1f} in {BUDGET}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
