"""LeRobot's dataset layouts, v3.0 and v2.1, with one data file and one video an episode.

Both also hold the files that Isaac-GR00T and openpi look for.
"""

import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import import_extra
from flyproof.scenarios.sensors import FORWARD
from flyproof.training.datasets.demonstration import ACTION_NAMES, COLORS, READING, STATE_NAMES, Staged
from flyproof.training.datasets.normalisation import normalisation_statistics

CHUNK = 1000  # files a folder
QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
PATHS = {
    "v3.0": {
        "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "video_path": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    },
    "v2.1": {
        "data_path": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "video_path": "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
    },
}
NORMALISED = {"observation.state": "state", "action": "actions"}  # with openpi's name for each
# Isaac-GR00T's names for the instruction and the slices of `STATE_NAMES` and `ACTION_NAMES`.
MODALITY: dict[str, dict[str, Any]] = {
    "state": {"position": {"start": 0, "end": 3}, "yaw": {"start": 3, "end": 4}, "tilt": {"start": 4, "end": 5}},
    "action": {
        "velocity": {"start": 0, "end": 3},
        "yaw_rate": {"start": 3, "end": 4},
        "tilt": {"start": 4, "end": 5},
        "stop": {"start": 5, "end": 6},
    },
    "annotation": {"human.task_description": {"original_key": "task_index"}},
}

Columns = dict[str, NDArray[Any]]


def write_lerobot(root: Path, episodes: Sequence[Staged], version: str, rate: int, size: int) -> None:
    arrow, parquet = import_extra("pyarrow", "lerobot"), import_extra("pyarrow.parquet", "lerobot")
    sentences = dict.fromkeys(sentence for episode in episodes for sentence in episode.sentences)
    tasks = {sentence: number for number, sentence in enumerate(sentences)}
    tables: list[Columns] = []
    frames, cameras = 0, _cameras(episodes[0])
    declines = any("declines" in episode.about for episode in episodes)
    for number, episode in enumerate(episodes):
        tables.append(_columns(episode, number, frames, tasks, rate, declines))
        frames += len(tables[-1]["index"])
        chunk, file = divmod(number, CHUNK)
        place = {"chunk_index": chunk, "file_index": file, "episode_chunk": chunk, "episode_index": number}
        columns = {
            name: arrow.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1]) if values.ndim > 1 else values
            for name, values in tables[-1].items()
        }
        parquet.write_table(arrow.table(columns), _made(root / PATHS[version]["data_path"].format(**place)))
        for name, key in cameras.items():
            video = root / PATHS[version]["video_path"].format(video_key=key, **place)
            shutil.copyfile(episode.folder / f"{name}.mp4", _made(video))

    meta = root / "meta"
    meta.mkdir(exist_ok=True)
    statistics = _statistics(episodes, tables)
    _write_lines(meta / "stats.json", [statistics])
    for_openpi = {
        theirs: {key: statistics[name][key] for key in ("mean", "std", "q01", "q99")}
        for name, theirs in NORMALISED.items()
    }
    _write_lines(meta / "norm_stats.json", [{"norm_stats": for_openpi}])
    modality = MODALITY | {"video": {key.rpartition(".")[2]: {"original_key": key} for key in cameras.values()}}
    if declines:
        modality["action"] = MODALITY["action"] | {"decline": {"start": 6, "end": 7}}
    (meta / "modality.json").write_text(json.dumps(modality, indent=1), encoding="utf-8")
    (_write_v3_lists if version == "v3.0" else _write_v2_lists)(meta, episodes, tables, tasks, rate)
    totals = {"total_episodes": len(episodes), "total_frames": frames, "total_tasks": len(tasks)}
    if version == "v3.0":
        totals |= {"data_files_size_in_mb": 100, "video_files_size_in_mb": 200}
    else:
        totals |= {"total_videos": len(episodes) * len(cameras), "total_chunks": -(-len(episodes) // CHUNK)}
    info = {
        "codebase_version": version,
        "robot_type": "quadrotor",
        **totals,
        "chunks_size": CHUNK,
        "fps": rate,
        "splits": {"train": f"0:{len(episodes)}"},
        **PATHS[version],
        "features": _features(tables[0], cameras.values(), rate, size),
    }
    (meta / "info.json").write_text(json.dumps(info, indent=1), encoding="utf-8")


def _cameras(episode: Staged) -> dict[str, str]:
    """The key of each camera, by name."""
    names = list(episode.by_sensor(COLORS))
    forward = FORWARD if "front" in names else "front"
    return {name: f"observation.images.{forward if name == FORWARD else name}" for name in names}


def _columns(
    episode: Staged, number: int, first_frame: int, tasks: dict[str, int], rate: int, declines: bool
) -> Columns:
    """With `declines`, a seventh action says whether the stop is a refusal."""
    states, actions = episode.array("states"), episode.array("actions")
    if declines:
        actions = np.column_stack([actions, actions[:, -1] * ("declines" in episode.about)])
    # LeRobot takes any key under `observation` for an input of the policy, and a feature of one number for a scalar.
    readings = {
        f"sensors.{name}": (values if values.shape[1] > 1 else values[:, 0]).astype(np.float32)
        for name, values in episode.by_sensor(READING).items()
    }
    frame = np.arange(len(states), dtype=np.int64)
    return {
        "observation.state": states.astype(np.float32),
        "action": actions.astype(np.float32),
        **readings,
        "timestamp": (frame / rate).astype(np.float32),
        "frame_index": frame,
        "episode_index": np.full_like(frame, number),
        "index": first_frame + frame,
        "task_index": np.array([tasks[sentence] for sentence in episode.sentences], np.int64)[episode.array("told")],
    }


def _features(table: Columns, cameras: Iterable[str], rate: int, size: int) -> dict[str, Any]:
    names = {"observation.state": STATE_NAMES, "action": (*ACTION_NAMES, "decline")[: table["action"].shape[1]]}
    video = {"height": size, "width": size, "channels": 3, "fps": rate, "codec": "h264", "pix_fmt": "yuv420p"}
    camera = {
        "dtype": "video",
        "shape": [size, size, 3],
        "names": ["height", "width", "channels"],
        "info": {f"video.{key}": value for key, value in video.items()}
        | {"video.is_depth_map": False, "has_audio": False},
    }
    return dict.fromkeys(cameras, camera) | {
        name: {"dtype": values.dtype.name, "shape": values.shape[1:] or [1], "names": names.get(name)}
        for name, values in table.items()
    }


def _statistics(episodes: Sequence[Staged], tables: Sequence[Columns]) -> dict[str, dict[str, Any]]:
    """Of each feature over these episodes. A picture's are by channel, from 0 to 1, with shape (3, 1, 1)."""
    lengths = [len(table["index"]) for table in tables]
    found = {}
    for name in tables[0]:
        values = np.concatenate([table[name] for table in tables]).reshape(sum(lengths), -1).astype(float)
        if name in NORMALISED:
            found[name] = normalisation_statistics(values)
        else:
            found[name] = {"min": values.min(0), "max": values.max(0), "mean": values.mean(0), "std": values.std(0)}
            found[name] |= {key: np.quantile(values, share, axis=0) for key, share in QUANTILES.items()}
    colors = [episode.by_sensor(COLORS) for episode in episodes]
    for name, key in _cameras(episodes[0]).items():
        least, greatest, means, deviations = np.stack([each[name] for each in colors], 1)[..., None, None]
        mean = np.average(means, 0, lengths)
        deviation = np.sqrt(np.average(deviations**2 + (means - mean) ** 2, 0, lengths))
        found[key] = {"min": least.min(0), "max": greatest.max(0), "mean": mean, "std": deviation}
    return {
        name: {key: value.tolist() for key, value in figures.items()} | {"count": [sum(lengths)]}
        for name, figures in found.items()
    }


def _write_v3_lists(
    meta: Path, episodes: Sequence[Staged], tables: Sequence[Columns], tasks: dict[str, int], rate: int
) -> None:
    pandas = import_extra("pandas", "lerobot")  # LeRobot finds the sentences in a pandas index
    pandas.DataFrame({"task_index": tasks.values()}, index=list(tasks)).to_parquet(meta / "tasks.parquet")
    rows = []
    for number, (episode, table) in enumerate(zip(episodes, tables, strict=True)):
        chunk, file = divmod(number, CHUNK)
        length, statistics = len(table["index"]), _statistics([episode], [table])
        video = {"chunk_index": chunk, "file_index": file, "from_timestamp": 0.0, "to_timestamp": length / rate}
        rows.append(
            {
                "episode_index": number,
                "tasks": episode.sentences,
                "length": length,
                "dataset_from_index": table["index"][0],
                "dataset_to_index": table["index"][0] + length,
                "data/chunk_index": chunk,
                "data/file_index": file,
                **{
                    f"videos/{key}/{name}": value for key in _cameras(episode).values() for name, value in video.items()
                },
                "meta/episodes/chunk_index": 0,
                "meta/episodes/file_index": 0,
                **{
                    f"stats/{name}/{key}": value
                    for name, figures in statistics.items()
                    for key, value in figures.items()
                },
            }
        )
    pandas.DataFrame(rows).to_parquet(_made(meta / "episodes/chunk-000/file-000.parquet"), index=False)


def _write_v2_lists(
    meta: Path, episodes: Sequence[Staged], tables: Sequence[Columns], tasks: dict[str, int], rate: int
) -> None:
    rows, statistics = [], []
    for number, (episode, table) in enumerate(zip(episodes, tables, strict=True)):
        rows.append({"episode_index": number, "tasks": episode.sentences, "length": len(table["index"])})
        statistics.append({"episode_index": number, "stats": _statistics([episode], [table])})
    _write_lines(meta / "tasks.jsonl", ({"task_index": number, "task": task} for task, number in tasks.items()))
    _write_lines(meta / "episodes.jsonl", rows)
    _write_lines(meta / "episodes_stats.jsonl", statistics)


def _write_lines(path: Path, rows: Iterable[object]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
