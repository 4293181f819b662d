"""What the studies share: runs that resume, and tables."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from flyproof.core import yaml_text
from flyproof.runners import evaluate
from flyproof.runners.records import Run
from flyproof.training.open_loop.asking import Estimate, means

RESULTS = Path(__file__).parent
RUNS = RESULTS / "runs" / "studies"
MOTION = {"suite": "motion-1000"}


def fly(name: str, agent: str, **options: Any) -> Run:
    run = evaluate(agent, out=RUNS / name, video="none", **options)
    if run.summary.incomplete:
        sys.exit(f"{run.path} is incomplete: run this again.")
    return run


def open_loop(name: str, agent: str, *where: object) -> Path:
    scores = RUNS / f"{name}-open-loop" / "open-loop.json"
    command(scores, "open-loop", "--agent", agent, *where, "--out", scores.parent)
    return scores


def command(product: Path, *words: object) -> None:
    if not product.exists():
        subprocess.run([Path(sys.executable).with_name("flyproof"), *map(str, words)], check=True)


def yaml_file(name: str, **content: object) -> str:
    path = RUNS / f"{name}.yaml"
    path.write_text(yaml_text.dump(content), encoding="utf-8")
    return str(path)


def mean(values: Iterable[Any]) -> Estimate:
    return means([np.array([[value]]) for value in values])[0]


def table(note: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"{note} Intervals are 95%.", "", *lines, ""])
