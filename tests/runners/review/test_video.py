import os
import shutil

import numpy as np
import pytest
from imageio_ffmpeg import read_frames

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.plans import Stop, Velocities
from flyproof.cli.main import main
from flyproof.envs.camera import Renderer
from flyproof.runners import evaluate
from flyproof.runners.records import EpisodeRecord
from flyproof.runners.records.views import VIEWS, encode_views
from flyproof.runners.video import write_video
from flyproof.runners.video.cameras import Cameras
from flyproof.runners.video.chase import BOOM, chase_poses
from flyproof.runners.video.encoder import h264
from flyproof.runners.video.frames import frames
from flyproof.runners.video.layout import AGENT, CHASE, HEIGHT, RATE, WIDTH
from flyproof.scenarios.geometry import distances, first_hits
from flyproof.scenarios.world import build_warehouse

SEEN = []  # the agent is copied, so it cannot keep them itself


class Watcher(Agent):
    card = AgentCard(image_size=(96, 64))

    def reset(self, seed):
        SEEN.clear()  # of its warm-up

    def act(self, observation):
        SEEN.append(observation.image)
        return Stop() if observation.time > 0.95 else Velocities(np.array([[1.0, 0.5, 0.2, 1.0]]), tilt=-0.6)


class Broken(Agent):
    flights = 0

    def reset(self, seed):
        self.flights += 1

    def act(self, observation):
        if self.flights <= 2:  # its warm-up, which must pass for it to be scored
            return Stop()
        raise RuntimeError("no weights\nat all " + "x" * 5000)


def fly_once(agent, folder, **options):
    run = evaluate(agent, "orbit", episodes=1, split="val", video="none", workers=0, out=folder, **options)
    return run.record(run.results[0].id)


def decoded(path):
    reader = read_frames(str(path))
    return next(reader), [np.frombuffer(frame, np.uint8).reshape(HEIGHT, WIDTH, 3) for frame in reader]


def difference(first, second):
    return np.abs(np.asarray(first, dtype=float) - np.asarray(second, dtype=float)).mean()


def test_a_video_is_seekable_h264_on_the_flights_clock(flown):
    record = flown.candidate.record(flown.filmed)
    header, pictures = decoded(record.video)
    assert (header["codec"], header["pix_fmt"][:7], header["fps"]) == ("h264", "yuv420p", RATE)
    assert header["size"] == (WIDTH, HEIGHT) and WIDTH % 16 == HEIGHT % 16 == 0
    assert len(pictures) == len(record.flight.time) == 41
    content = record.video.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    keyframes = content.index(b"stss") + 8
    assert int.from_bytes(content[keyframes : keyframes + 4]) == 5
    views = [Cameras(record).agent(sample) for sample in (9, 10, 11)]
    errors = [difference(view[20:], pictures[10][AGENT.area][20:]) for view in views]
    assert np.argmin(errors) == 1 and errors[1] < 8


@pytest.mark.parametrize(
    "options",
    [{"disturb": {"camera_noise": 0.2, "camera_blur": 1, "light": 0.6}}, {"vehicle": "palm"}, {"ablate": "vision"}],
    ids=["disturbed", "no gimbal", "ablated"],
)
def test_the_agents_view_is_what_it_saw(options, tmp_path):
    cameras = Cameras(fly_once(Watcher, tmp_path / "run", **options))
    assert len(SEEN) == 11
    # The record rounds the pose, which moves the odd edge by a pixel.
    assert max(difference(cameras.seen(sample), image) for sample, image in enumerate(SEEN)) < 0.5
    assert ("ablate" in options) == ("ablated" in cameras.agent_caption) == (SEEN[5].max() == 0)


def test_a_simulators_own_pictures_are_shown_until_the_next_one(flown, tmp_path):
    folder = shutil.copytree(flown.candidate.record(flown.filmed).path, tmp_path / "episode")
    greys = [(0.0, 40), (0.25, 120), (0.5, 200)]
    (folder / VIEWS).write_bytes(encode_views((time, np.full((64, 64, 3), grey, np.uint8)) for time, grey in greys))
    shown = [frame[AGENT.area][128, 128, 0] for frame, _ in zip(frames(EpisodeRecord(folder)), range(7), strict=False)]
    assert shown == [40, 40, 40, 120, 120, 200, 200]


def test_the_chase_view_shows_the_drone(flown):
    cameras = Cameras(flown.candidate.record(flown.filmed))
    for sample in (0, 20, 40):
        red, _, blue = cameras.chase(sample)[
            CHASE.height // 3 :, CHASE.width // 2 - 40 : CHASE.width // 2 + 40
        ].T.astype(int)
        assert (blue > 3 * red).sum() > 60  # its rear rotors


def test_the_chase_camera_stays_out_of_walls_and_racks():
    rng = np.random.default_rng(3)
    builder = build_warehouse(rng)
    builder.scatter_clutter(rng, [])
    scene, aisle = builder.build(), builder.aisles[0]
    solid, world = scene.parts[scene.parts["solid"]], Renderer(scene)
    share = np.linspace(0, 1, 60)[:, None]
    across = np.array([-np.sin(aisle.yaw), np.cos(aisle.yaw)]) * (aisle.width / 2 - 0.3)
    beside_rack = np.column_stack([(1 - share) * aisle.entry + share * aisle.end + across, np.full(60, 1.5)])
    along_wall = np.array([-3, scene.size[1] / 2 - 0.8, 1.5]) + share * (6, 0, 0)
    for path, yaw in ((beside_rack, aisle.yaw - np.pi / 2), (beside_rack, 12 * share[:, 0]), (along_wall, -np.pi / 2)):
        path = path[distances(solid, path) > 0.18]
        headings, level = np.resize(yaw, len(path)), np.zeros(len(path))
        eyes = np.array([pose.position for pose in chase_poses(world, level, path, headings, level, 0.18)])
        astern = path - BOOM * 0.18 * np.column_stack([np.cos(headings), np.sin(headings), level])

        def blocked(ends, path=path):
            return [first_hits(solid, start, end - start)[0][0] <= 1 for start, end in zip(path, ends, strict=True)]

        assert any(blocked(astern)) and not any(blocked(eyes))
        assert distances(solid, eyes).min() > 0.01
        assert np.median(np.linalg.norm(eyes - path, axis=1)) > 1  # it swung aside, and did not just close in


def test_a_flight_of_one_sample_with_endless_words_has_a_video(tmp_path):
    record = fly_once(Broken, tmp_path / "run", instruction="Go round\n" + "and round " * 40)
    assert len(decoded(write_video(record.path))[1]) == 1


def test_a_failed_encoder_is_an_error_that_says_why():
    with pytest.raises(OSError, match="not divisible by 2"):
        h264(np.zeros((200, 65, 65, 3), np.uint8), (65, 65), 10)


def test_replay_refuses_what_it_cannot_film(flown, make_run, capsys):
    errored = make_run("run", [{"outcome": "error", "reason": "the worker died"}])
    for folder, episode, message in (
        (flown.candidate.path, flown.filmed + "x", f"Did you mean {flown.filmed!r}?"),
        (errored, "episode-0", "has no flight to replay: the worker died"),
        (errored.parent, "episode-0", "is not a run folder"),
    ):
        with pytest.raises(SystemExit, match="2"):
            main(["replay", str(folder), episode])
        assert message in capsys.readouterr().err


@pytest.mark.heavy
def test_a_whole_orbit_is_filmed(tmp_path):
    """With `-m heavy -s`, this prints the figures of docs/reference/reports.md."""
    record = fly_once("expert", tmp_path / "run")
    write_video(record.path)
    before = os.times()
    write_video(record.path)
    user, system, ffmpeg_user, ffmpeg_system, _ = np.subtract(os.times(), before)
    cost = f"{user + system:.2f} CPU s of drawing, {ffmpeg_user + ffmpeg_system:.2f} of encoding"
    print(f"\n{record.result.duration} s flight: {cost}, {record.video.stat().st_size / 1e6:.1f} MB")
    assert len(decoded(record.video)[1]) == len(record.flight.time) > 150
