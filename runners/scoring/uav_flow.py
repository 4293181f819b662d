"""Scoring a folder of UAV-Flow results against that benchmark's episodes."""

from collections import Counter
from pathlib import Path

from flyproof.runners.scoring.output import draw, headline, json_line, picture_paths
from flyproof.scenarios.checks import Verdict
from flyproof.scenarios.errors import InputError
from flyproof.scenarios.logs.uav_flow import judge_result, read_benchmark, task_for


def score_benchmark(results: Path, benchmark: Path, as_json: bool, picture: Path | None, force: bool = False) -> int:
    """The exit code. Every episode of the benchmark counts, whether or not it has a result."""
    episodes = read_benchmark(benchmark)
    paths = [results / episode.path.name for episode in episodes]
    if not any(path.exists() for path in paths):
        raise InputError(f"{results}: not a folder with UAV-Flow results, which have names such as {paths[0].name}")
    pictures = picture_paths(picture, paths, force)
    judged = [judge_result(episode, path) for episode, path in zip(episodes, paths, strict=True)]
    by_class: dict[str, list[Verdict]] = {}
    for episode, path, picture_path, (verdict, flight) in zip(episodes, paths, pictures, judged, strict=True):
        by_class.setdefault(episode.kind, []).append(verdict)
        if as_json:
            print(json_line(path, verdict, **{"class": episode.kind, "instruction": episode.instruction}))
        elif not verdict.passed:
            print(headline(Path(path.name), verdict))
        if picture_path is not None and flight is not None:
            draw(picture_path, task_for(episode), flight, verdict, episode.reference)
    verdicts = [verdict for verdict, _ in judged]
    if not as_json:
        _print_summary(by_class | {"All": verdicts})
    return int(not all(verdict.passed for verdict in verdicts))


def _print_summary(by_class: dict[str, list[Verdict]]) -> None:
    print(f"\n{'Class':16}{'Passed':>9}{'Rate':>8}  Commonest cause of failure")
    for kind, verdicts in by_class.items():
        passed = sum(verdict.passed for verdict in verdicts)
        causes = Counter(verdict.cause.key for verdict in verdicts if verdict.cause)
        commonest = "".join(f"  {key} ({count})" for key, count in causes.most_common(1))
        print(f"{kind:16}{f'{passed}/{len(verdicts)}':>9}{passed / len(verdicts):8.1%}{commonest}")
    for note in dict.fromkeys(note for verdict in by_class["All"] for note in verdict.unjudged):
        print(f"Not judged: {note}")
