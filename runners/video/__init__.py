"""An episode's video, made from its record alone."""

from pathlib import Path

from flyproof.runners.video.layout import HEIGHT, RATE, WIDTH


def write_video(episode_dir: Path) -> Path:
    """Render one episode's video from its record alone, in place of any that is there. Its clock is the flight's.

    Args:
        episode_dir: An episode's folder, such as `run.record("orbit-0000").path`.

    Returns:
        The path of its video.mp4.
    """
    # Imported here: the report reads this package's layout, and should not wait for the camera to load.
    from flyproof.core.storage import write_file
    from flyproof.runners.records import EpisodeRecord
    from flyproof.runners.video.encoder import h264
    from flyproof.runners.video.frames import frames

    record = EpisodeRecord(episode_dir)
    write_file(record.video, h264(frames(record), (WIDTH, HEIGHT), RATE))
    return record.video
