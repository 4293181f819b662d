"""What the run page and the comparison page share: a list of episodes beside a viewer."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from flyproof import assets
from flyproof.core.errors import InputError
from flyproof.runners.maps.style import COLORS
from flyproof.runners.records import ConditionResult, EpisodeRecord, EpisodeResult, Run, Tally
from flyproof.runners.records.episode import SETUP, TRAJECTORY, VIDEO
from flyproof.runners.records.folder import DAMAGED, EPISODES
from flyproof.runners.records.info import RunHeader
from flyproof.runners.records.result import ENDINGS, ending_words
from flyproof.runners.records.summary import disturbance_label, factor_labels
from flyproof.runners.report.detail import DETAIL, ensure_detail
from flyproof.runners.report.review import MAX_REVIEW_BYTES, REVIEW_FORMAT, REVIEW_KIND, review_id
from flyproof.runners.video import layout

TEMPLATES = Path(assets.__file__).parent / "templates"
UNITS = {
    **dict.fromkeys(("navigation_error", "rmse", "ade", "fde", "least_clearance"), "m"),
    **dict.fromkeys(("time", "recovery_time", "update_latency"), "s"),
    **dict.fromkeys(("time_in_view", "time_in_range", "waiting_share"), "of the time"),
    **dict.fromkeys(("flown", "rejected", "missed", "unfinished"), "plans"),
    **dict.fromkeys(("spl", "ndtw", "recovery_rate"), "of 1"),
}
"""Of `EpisodeResult.metrics` and `execution`."""
_RULE_FAULTS = {"people": "close call", "look_alike": "look-alike"}

OnDamage = Callable[[str], None]
"""Hears one line for each damaged file, which costs only its own episode."""


def log_damage(fault: str) -> None:
    """For a caller with no `OnDamage` of its own."""
    logging.getLogger("flyproof").warning("%s", fault)


def render_page(
    template: str,
    reviewed: RunHeader,
    sides: Sequence[Mapping[str, Any]],
    rows: Sequence[Mapping[str, Any]],
    **context: Any,
) -> bytes:
    """`sides` describes each run on the page, and `rows` each episode, with one flight for each side.

    A review that is made on the page is of the run `reviewed`.
    """
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["percent"] = lambda share: "\u2013" if share is None else f"{share:.1%}"
    environment.filters["ending"] = ending_words
    environment.filters["worst_first"] = _worst_first
    environment.globals["link"] = lambda **state: "#" + urlencode(state)
    data = {
        "sides": sides,
        "rows": rows,
        "endings": ENDINGS,
        "units": UNITS,
        "review": {"format": REVIEW_FORMAT, "kind": REVIEW_KIND, "run": review_id(reviewed)},
        "mostReviewBytes": MAX_REVIEW_BYTES,
        "files": {"detail": DETAIL, "video": VIDEO, "trajectory": TRAJECTORY},
        "frame": {
            "width": layout.WIDTH,
            "height": layout.HEIGHT,
            "rate": layout.RATE,
            "crop": layout.CAMERAS._asdict(),
        },
    }
    page = environment.get_template(template).render(data=data, colors=COLORS, **context)
    return f"{page}\n".encode(errors="replace")


def _worst_first(groups: Mapping[str, Tally]) -> list[tuple[str, Tally]]:
    """One with no verdict at all comes last."""
    return sorted(groups.items(), key=lambda item: (item[1].success_rate is None, item[1].success_rate or 0))


def side(label: str, run: Run | None, page: Path) -> dict[str, Any]:
    """Without a run folder, only verdicts can be shown. Links are relative, so the folders may move together."""
    if run is None:
        return {"label": label, "episodes": None}
    folder = run.path.resolve() / EPISODES
    if folder.drive != page.resolve().drive:
        return {"label": label, "episodes": folder.as_uri()}
    return {"label": label, "episodes": quote(Path(os.path.relpath(folder, page.resolve().parent)).as_posix())}


def words(result: EpisodeResult) -> dict[str, Any]:
    """What the policy was told."""
    return result.model_dump(mode="json", include={"instruction", "changes"} if result.changes else {"instruction"})


def facets(result: EpisodeResult) -> dict[str, Any]:
    """What the list can be filtered by, whoever flew the episode."""
    return {
        "scenario": result.scenario,
        "family": result.family or None,
        "tag": result.tags,
        "factor": factor_labels(result),
        "disturbance": disturbance_label(result),
    }


def faults(result: EpisodeResult) -> list[str]:
    """All that went wrong, by name, whether or not it is the primary cause."""
    incidents = ["collision"] * result.collision + ["close call"] * result.close_call
    return list(dict.fromkeys([*incidents, *map(_fault_name, _broken(result))]))


def unjudged_subjects(result: EpisodeResult) -> list[str]:
    return list(dict.fromkeys(note.partition(":")[0] for note in result.unjudged))


def _broken(result: EpisodeResult) -> list[ConditionResult]:
    """A stage whose turn never came fails all its conditions, and none of them says anything."""
    last = next((stage for stage, time in enumerate(result.completed) if time is None), len(result.completed))
    return [each for each in result.conditions if not each.passed and (each.stage or 0) <= last]


def _fault_name(condition: ConditionResult) -> str:
    if condition.stage is not None or condition.check == "rule":
        return f"{condition.check}: {condition.name}"
    return _RULE_FAULTS.get(condition.name, condition.name.replace("_", " "))


def flight(run: Run, result: EpisodeResult, on_damage: OnDamage) -> dict[str, Any]:
    """What the page knows of a flight before it loads the detail, which this makes if it is missing."""
    record = EpisodeRecord(run.path / EPISODES / result.id)
    damage = result.reason if result.cause == DAMAGED else None
    recorded = not damage and any((record.path / name).exists() for name in (TRAJECTORY, SETUP))
    if recorded:
        try:
            ensure_detail(record, result)
        except InputError as error:
            recorded, damage = False, str(error)
    if damage:
        on_damage(damage)
    broken = [each.reason for each in _broken(result) if each.reason != result.reason]
    notes = {"damage": damage, "broken": broken, "unjudged": result.unjudged}
    return {
        **{name: note for name, note in notes.items() if note},
        "outcome": result.outcome,
        "reason": result.reason,
        "failedAt": result.failed_at,
        "endpoint": result.endpoint_success,
        "recorded": recorded,
        "video": record.video.exists(),
        "command": run.info.command_for(result),
    }
