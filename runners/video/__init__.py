"""An episode's video, made from its record alone."""

from pathlib import Path

from flyproof.runners.video.layout import HEIGHT, RATE, WIDTH


def write_video(episode_dir: Path) -> Path:
    """Make or replace `episode_dir`/video.mp4. Its clock is the flight's."""
    # Imported here: the report reads this package's layout, and should not wait for the camera to load.
    from flyproof.core.storage import write_file
    from flyproof.runners.records import EpisodeRecord
    from flyproof.runners.video.encoder import h264
    from flyproof.runners.video.frames import frames

    record = EpisodeRecord(episode_dir)
    write_file(record.video, h264(frames(record), (WIDTH, HEIGHT), RATE))
    return record.video
