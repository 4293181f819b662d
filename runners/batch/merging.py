"""Joining the shards of a run into the folder that the whole run would have left."""

import itertools
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from flyproof.agents.metering import REPLIES
from flyproof.core.errors import InputError
from flyproof.core.storage import write_folder
from flyproof.runners.batch.output import claim, difference_between, write_results, writing
from flyproof.runners.records import Run, RunInfo, read_run
from flyproof.runners.records.folder import EPISODES
from flyproof.runners.report import write_report


def merge_shards(folders: Sequence[Path], out: Path) -> Run:
    """Copy every shard's episodes into `out`. The shards are left as they are."""
    shards = sorted((_read_shard(folder) for folder in folders), key=lambda run: run.info.shard or (0, 0))
    info = _whole_run(shards)
    with writing(out), claim(out, info) as merged:
        judged = {result.id: result for result in merged.results if result.outcome != "error"}
        for shard in shards:  # a policy behind a server can change with no fingerprint changing
            if stale := next((each for each in shard.results if judged.get(each.id, each) != each), None):
                raise InputError(f"{out} holds another flight of {stale.id} than {shard.path}: give another --out.")
        for shard in shards:
            for result in shard.results:
                if result.id not in judged:
                    files = (file for file in shard.record(result.id).path.iterdir() if file.is_file())
                    write_folder(out / EPISODES / result.id, {file.name: file.read_bytes() for file in files})
            if (shard.path / REPLIES).is_dir():
                shutil.copytree(shard.path / REPLIES, out / REPLIES, dirs_exist_ok=True)
        run = write_results(out)
        write_report(out)
    return run


def _read_shard(folder: Path) -> Run:
    run = read_run(folder)
    if run.info.shard is None:
        raise InputError(f"{folder} is a whole run, not a shard.")
    if missing := len(run.info.episodes) - len(run.results):
        raise InputError(f"{folder} lacks {missing} of its episodes: run its command again to finish it.")
    return run


def _whole_run(shards: Sequence[Run]) -> RunInfo:
    first = shards[0]
    whole = first.info.model_copy(update={"shard": None})
    numbers = [run.info.shard for run in shards if run.info.shard]
    count = numbers[0][1]
    for run, (_, of) in zip(shards, numbers, strict=True):
        if of != count:
            raise InputError(f"{first.path} is one of {count} shards, but {run.path} is one of {of}.")
        if difference := difference_between(run.info.model_copy(update={"shard": None}), whole):
            raise InputError(f"{first.path} is from another run than {run.path}, which has {difference}.")
    given = Counter(index for index, _ in numbers)
    if twice := [index for index, times in given.items() if times > 1]:
        raise InputError(f"Shard {twice[0]}/{count} is given twice.")
    if len(given) < count:
        absent = itertools.islice((index for index in range(1, count + 1) if index not in given), 20)
        raise InputError(
            f"{count - len(given)} of {count} shards missing: {', '.join(f'{i}/{count}' for i in absent)}."
        )
    dealt = itertools.zip_longest(*(run.info.episodes for run in shards))
    keys = tuple(key for turn in dealt for key in turn if key is not None)
    if len({key.id for key in keys}) < len(keys):
        raise InputError("The shards overlap: they were cut from suites that list their episodes in different orders.")
    return whole.model_copy(update={"episodes": keys})
