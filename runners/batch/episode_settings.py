"""The parts of the suite fingerprint, kept apart so that the gate can match and tell apart single episodes."""

from collections import defaultdict

from flyproof.runners.batch.fingerprints import digest
from flyproof.runners.batch.planning import Plan
from flyproof.runners.records import EpisodeSettings


def episode_settings(plan: Plan, instruction: str | None) -> EpisodeSettings:
    """For run.json. They are those of the whole run, and so the same in every shard."""
    by_source = {source: scenario.fingerprint for source, scenario in plan.scenarios.items()}
    by_name: dict[str, dict[str, str]] = defaultdict(dict)
    for key in plan.keys:
        by_name[key.scenario][key.id] = by_source[key.source]
    return EpisodeSettings(
        scenarios={name: _shared(fingerprints) for name, fingerprints in by_name.items()},
        vehicle=plan.vehicle.model_dump(mode="json", exclude_defaults=True),
        instruction=instruction,
    )


def _shared(fingerprints: dict[str, str]) -> str:
    """Two files may give their scenarios one name. It then matters which episode came from which."""
    distinct = set(fingerprints.values())
    return distinct.pop() if len(distinct) == 1 else digest(fingerprints)
