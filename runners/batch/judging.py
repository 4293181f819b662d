"""From a flight to the files of its record."""

from dataclasses import asdict
from typing import Any

from flyproof.agents.agent import AgentCard
from flyproof.runners.explain.circumstances import CIRCUMSTANCES, measure_circumstances
from flyproof.runners.records import ConditionResult, EpisodeKey, EpisodeResult, Setup
from flyproof.runners.records.episode import encode_episode
from flyproof.runners.records.exchanges import encode_exchanges, usage
from flyproof.runners.records.result import Change
from flyproof.runners.records.views import VIEWS, encode_views
from flyproof.runners.report.detail import DETAIL, encode_detail
from flyproof.runners.rollout import Ablation, Rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.flight import Flight
from flyproof.scenarios.logs import as_written
from flyproof.scenarios.metrics import measure
from flyproof.scenarios.movers import as_walked
from flyproof.scenarios.reference import Progress
from flyproof.scenarios.scene import Scene
from flyproof.scenarios.sensors import FORWARD
from flyproof.scenarios.task import Task
from flyproof.scenarios.vehicle import Vehicle


def record_flight(
    key: EpisodeKey, episode: Episode, flown: Rollout, card: AgentCard, ablate: Ablation | None
) -> dict[str, bytes]:
    """Judge the values as they are written, so that `flyproof score` on the files gives the same verdict."""
    rules = episode.task.rules
    assert rules is not None  # or it could not have been flown
    trajectory, flight = as_written(flown.flight)
    scene, sizes = as_walked(episode.scene, flight), card.request.sizes(episode.vehicle)
    reference = episode.reference.rollout(episode.start, 0.0, Progress(), rules.duration or rules.time_limit)
    exchanges, asked = encode_exchanges(flown.exchanges)
    result = EpisodeResult(
        **dict(key),
        instruction=episode.instruction,
        changes=tuple(Change(time=change.time, instruction=change.instruction) for change in episode.changes),
        factors=dict(episode.factors),
        family=episode.family,
        tags=episode.tags,
        disturbed=episode.disturbance.model_dump(exclude_defaults=True),
        ending=flown.flight.ending,
        ending_detail=flown.flight.ending_detail,
        duration=float(flight.time[-1]),
        execution=flown.execution | usage(exchanges),
        **verdict_fields(flight, reference, episode.task, scene, episode.vehicle),
    )
    setup = Setup(
        vehicle=episode.vehicle,
        disturbance=episode.disturbance,
        start=episode.start,
        start_tilt=episode.start_tilt,
        target=episode.target,
        image_size=sizes.pop(FORWARD, None),
        ablate=ablate,
        image_sizes=sizes,
        movers_wait=episode.movers_wait,
        charge=episode.charge,
    )
    files = encode_episode(episode, result, setup, trajectory, reference, flown.plans) | asked
    files[DETAIL] = encode_detail(
        result, flight, reference, episode.task, scene, episode.vehicle, flown.plans, exchanges
    )
    files[CIRCUMSTANCES] = measure_circumstances(result, setup, episode.task, scene, flight, reference).encode()
    if flown.views:
        files[VIEWS] = encode_views(flown.views)
    return files


def verdict_fields(flight: Flight, reference: Flight, task: Task, scene: Scene, vehicle: Vehicle) -> dict[str, Any]:
    """The fields of an `EpisodeResult` that the checks and metrics decide."""
    verdict, metrics = judge(flight, task, scene, vehicle), measure(flight, reference, task)
    broken = {condition.name for condition in verdict.conditions if condition.stage is None and not condition.passed}
    cause = verdict.cause
    return {
        "outcome": "passed" if verdict.passed else "failed",
        "cause": cause.key if cause else None,
        "cause_subject": cause.subject or None if cause else None,
        "reason": cause.reason if cause else None,
        "failed_at": cause.time if cause else None,
        "completed": verdict.completed,
        "collision": "collision" in broken,
        "close_call": "people" in broken,
        "endpoint_success": bool(metrics.pop("endpoint_success")),
        "metrics": metrics,
        "conditions": tuple(ConditionResult(**asdict(condition)) for condition in verdict.conditions),
        "unjudged": verdict.unjudged,
    }
