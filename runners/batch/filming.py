"""Making an episode's video in a worker, which may not share the run's folder."""

import tempfile
from pathlib import Path

from flyproof.runners.batch.jobs import Files, Film
from flyproof.runners.records.episode import VIDEO


def film(job: Film) -> Files:
    from flyproof.runners.video import write_video

    with tempfile.TemporaryDirectory(prefix="flyproof-") as scratch:
        folder = Path(scratch) / job.episode
        folder.mkdir()
        for name, content in job.files.items():
            (folder / name).write_bytes(content)
        write_video(folder)
        return Files({VIDEO: (folder / VIDEO).read_bytes()})
