"""Flying a dataset's episodes in parallel, resumably, and laying them out."""

import json
import shutil
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import Field

from flyproof.core.errors import InputError, import_extra
from flyproof.core.storage import UNFINISHED, write_file
from flyproof.envs.backends import make_backend
from flyproof.runners.batch.planning import RunPlan, episode_of
from flyproof.runners.records import EpisodeKey
from flyproof.scenarios.scenario import Scenario
from flyproof.scenarios.vehicle import Vehicle
from flyproof.training.datasets.demonstration import Staged, demonstrate, hold_stop, stage
from flyproof.training.datasets.lerobot import write_lerobot
from flyproof.training.datasets.warefly import write_warefly
from flyproof.training.long_jobs import Job, claim_folder, run_in_parallel

LEROBOT_VERSIONS = {"lerobot": "v3.0", "lerobot-v2.1": "v2.1"}
LAYOUTS = (*LEROBOT_VERSIONS, "warefly")
MANIFEST = "flyproof.json"  # written last, so it marks a finished dataset


class Collection(Job):
    episodes: str  # the plan's fingerprint
    layout: str
    rate: int  # frames a second
    image_size: int = Field(ge=16, le=1024, multiple_of=2)  # H.264 stores colour at half size
    recoveries: float = Field(ge=0, le=1)  # the share of flights that are pushed off the path


def collect(
    plan: RunPlan, settings: Collection, folder: Path, workers: int | None, on_flown: Callable[[], None]
) -> str:
    """Finish the dataset in `folder`, and say what it holds."""
    if settings.layout in LEROBOT_VERSIONS:
        import_extra("pyarrow", "lerobot")
        import_extra("pandas", "lerobot")
    with claim_folder(folder, settings):
        staging = folder / ".staging"
        if not (folder / MANIFEST).exists():
            for draft in staging.glob(f"*{UNFINISHED}"):
                shutil.rmtree(draft)
            calls = {
                key.id: partial(_collect_one, key, plan.scenarios[key.source], plan.vehicle, settings, staging / key.id)
                for key in plan.keys
                if not (staging / key.id).exists()
            }
            for _ in range(len(plan.keys) - len(calls)):
                on_flown()
            run_in_parallel(calls, workers, lambda _: on_flown())
            _lay_out([Staged(staging / key.id) for key in plan.keys], settings, folder)
        shutil.rmtree(staging, ignore_errors=True)
    manifest = json.loads((folder / MANIFEST).read_bytes())
    kept, left_out = manifest["episodes"], manifest["left_out"]
    summary = f"{folder}: {len(kept)} episodes, {sum(episode['pushed'] for episode in kept)} with recoveries."
    return summary + (f" Left out {len(left_out)} that the expert failed: see {MANIFEST}." if left_out else "")


def _collect_one(key: EpisodeKey, scenario: Scenario, vehicle: Vehicle, settings: Collection, folder: Path) -> None:
    episode = episode_of(key, scenario, vehicle, None)
    pushed = np.random.default_rng([key.seed, key.opposite]).random() < settings.recoveries
    lerobot = settings.layout in LEROBOT_VERSIONS
    if not lerobot and (episode.changes or episode.reference.declines):
        raise InputError(
            f"Scenario {episode.scenario!r} has {'an instruction that changes' if episode.changes else 'a refusal'}, "
            "for which the warefly layout has no place: collect it as lerobot."
        )
    with closing(make_backend("bullet")) as backend:
        flown = demonstrate(episode, backend, settings.image_size, settings.rate, pushed, tilts=lerobot)
    stage(folder, episode, hold_stop(flown) if lerobot else flown, settings.rate, as_video=lerobot)


def _lay_out(flown: list[Staged], settings: Collection, folder: Path) -> None:
    kept = [episode for episode in flown if not episode.about["failure"]]
    if not kept:
        raise InputError(f"The expert failed every episode; the first because it {flown[0].about['failure']}.")
    if settings.layout in LEROBOT_VERSIONS:
        write_lerobot(folder, kept, LEROBOT_VERSIONS[settings.layout], settings.rate, settings.image_size)
    else:
        write_warefly(folder, kept, settings.rate)
    manifest = {
        "format": settings.format,
        "episodes": [episode.about for episode in kept],
        "left_out": [episode.about for episode in flown if episode.about["failure"]],
    }
    write_file(folder / MANIFEST, json.dumps(manifest, indent=1).encode())
