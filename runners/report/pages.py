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
from flyproof.runners.records import EpisodeRecord, EpisodeResult, Run
from flyproof.runners.records.episode import SETUP, TRAJECTORY, VIDEO
from flyproof.runners.records.folder import DAMAGED, EPISODES
from flyproof.runners.records.result import ENDINGS, ending_words
from flyproof.runners.records.summary import disturbance_label, factor_labels
from flyproof.runners.report.detail import DETAIL, ensure_detail
from flyproof.runners.video import layout

TEMPLATES = Path(assets.__file__).parent / "templates"

OnDamage = Callable[[str], None]
"""Hears one line for each damaged file, which costs only its own episode."""


def log_damage(fault: str) -> None:
    """For a caller with no `OnDamage` of its own."""
    logging.getLogger("flyproof").warning("%s", fault)


def render_page(
    template: str, sides: Sequence[Mapping[str, Any]], rows: Sequence[Mapping[str, Any]], **context: Any
) -> bytes:
    """`sides` describes each run on the page, and `rows` each episode, with one flight for each side."""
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
    environment.globals["link"] = lambda **state: "#" + urlencode(state)
    data = {
        "sides": sides,
        "rows": rows,
        "endings": ENDINGS,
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
    return {
        **({"damage": damage} if damage else {}),
        "outcome": result.outcome,
        "reason": result.reason,
        "failedAt": result.failed_at,
        "endpoint": result.endpoint_success,
        "recorded": recorded,
        "video": record.video.exists(),
        "command": run.info.command_for(result),
    }
