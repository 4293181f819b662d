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
from flyproof.training.datasets.demonstration import ACTION_NAMES, STATE_NAMES, VIDEO, Staged
from flyproof.training.datasets.normalisation import normalisation_statistics

CAMERA = "observation.images.front"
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
# Isaac-GR00T's names for the camera, the instruction and the slices of `STATE_NAMES` and `ACTION_NAMES`.
MODALITY = {
    "state": {"position": {"start": 0, "end": 3}, "yaw": {"start": 3, "end": 4}, "tilt": {"start": 4, "end": 5}},
    "action": {
        "velocity": {"start": 0, "end": 3},
        "yaw_rate": {"start": 3, "end": 4},
        "tilt": {"start": 4, "end": 5},
        "stop": {"start": 5, "end": 6},
    },
    "video": {"front": {"original_key": CAMERA}},
    "annotation": {"human.task_description": {"original_key": "task_index"}},
}

Columns = dict[str, NDArray[Any]]


def write_lerobot(root: Path, episodes: Sequence[Staged], version: str, rate: int, size: int) -> None:
    arrow, parquet = import_extra("pyarrow", "lerobot"), import_extra("pyarrow.parquet", "lerobot")
    sentences = dict.fromkeys(episode.about["instruction"] for episode in episodes)
    tasks = {sentence: number for number, sentence in enumerate(sentences)}
    tables: list[Columns] = []
    frames = 0
    for number, episode in enumerate(episodes):
        tables.append(_columns(episode, number, frames, tasks[episode.about["instruction"]], rate))
        frames += len(tables[-1]["index"])
        chunk, file = divmod(number, CHUNK)
        place = {"chunk_index": chunk, "file_index": file, "episode_chunk": chunk, "episode_index": number}
        data, video = (_made(root / path.format(video_key=CAMERA, **place)) for path in PATHS[version].values())
        columns = {
            name: arrow.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1]) if values.ndim > 1 else values
            for name, values in tables[-1].items()
        }
        parquet.write_table(arrow.table(columns), data)
        shutil.copyfile(episode.folder / VIDEO, video)

    meta = root / "meta"
    meta.mkdir(exist_ok=True)
    statistics = _statistics(episodes, tables)
    _write_lines(meta / "stats.json", [statistics])
    for_openpi = {
        theirs: {key: statistics[name][key] for key in ("mean", "std", "q01", "q99")}
        for name, theirs in NORMALISED.items()
    }
    _write_lines(meta / "norm_stats.json", [{"norm_stats": for_openpi}])
    (meta / "modality.json").write_text(json.dumps(MODALITY, indent=1), encoding="utf-8")
    (_write_v3_lists if version == "v3.0" else _write_v2_lists)(meta, episodes, tables, tasks, rate)
    totals = {"total_episodes": len(episodes), "total_frames": frames, "total_tasks": len(tasks)}
    if version == "v3.0":
        totals |= {"data_files_size_in_mb": 100, "video_files_size_in_mb": 200}
    else:
        totals |= {"total_videos": len(episodes), "total_chunks": -(-len(episodes) // CHUNK)}
    info = {
        "codebase_version": version,
        "robot_type": "quadrotor",
        **totals,
        "chunks_size": CHUNK,
        "fps": rate,
        "splits": {"train": f"0:{len(episodes)}"},
        **PATHS[version],
        "features": _features(tables[0], rate, size),
    }
    (meta / "info.json").write_text(json.dumps(info, indent=1), encoding="utf-8")


def _columns(episode: Staged, number: int, first_frame: int, task: int, rate: int) -> Columns:
    states = episode.array("states")
    frame = np.arange(len(states), dtype=np.int64)
    return {
        "observation.state": states.astype(np.float32),
        "action": episode.array("actions").astype(np.float32),
        "timestamp": (frame / rate).astype(np.float32),
        "frame_index": frame,
        "episode_index": np.full_like(frame, number),
        "index": first_frame + frame,
        "task_index": np.full_like(frame, task),
    }


def _features(table: Columns, rate: int, size: int) -> dict[str, Any]:
    names = {"observation.state": STATE_NAMES, "action": ACTION_NAMES}
    video = {"height": size, "width": size, "channels": 3, "fps": rate, "codec": "h264", "pix_fmt": "yuv420p"}
    camera = {
        "dtype": "video",
        "shape": [size, size, 3],
        "names": ["height", "width", "channels"],
        "info": {f"video.{key}": value for key, value in video.items()}
        | {"video.is_depth_map": False, "has_audio": False},
    }
    return {CAMERA: camera} | {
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
    least, greatest, means, deviations = np.stack([episode.array("colors") for episode in episodes], 1)[..., None, None]
    mean = np.average(means, 0, lengths)
    deviation = np.sqrt(np.average(deviations**2 + (means - mean) ** 2, 0, lengths))
    found[CAMERA] = {"min": least.min(0), "max": greatest.max(0), "mean": mean, "std": deviation}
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
        rows.append(
            {
                "episode_index": number,
                "tasks": [episode.about["instruction"]],
                "length": length,
                "dataset_from_index": table["index"][0],
                "dataset_to_index": table["index"][0] + length,
                "data/chunk_index": chunk,
                "data/file_index": file,
                f"videos/{CAMERA}/chunk_index": chunk,
                f"videos/{CAMERA}/file_index": file,
                f"videos/{CAMERA}/from_timestamp": 0.0,
                f"videos/{CAMERA}/to_timestamp": length / rate,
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
        rows.append({"episode_index": number, "tasks": [episode.about["instruction"]], "length": len(table["index"])})
        statistics.append({"episode_index": number, "stats": _statistics([episode], [table])})
    _write_lines(meta / "tasks.jsonl", ({"task_index": number, "task": task} for task, number in tasks.items()))
    _write_lines(meta / "episodes.jsonl", rows)
    _write_lines(meta / "episodes_stats.jsonl", statistics)


def _write_lines(path: Path, rows: Iterable[object]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
