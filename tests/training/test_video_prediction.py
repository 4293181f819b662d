import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from scipy import ndimage

from flyproof.agents.diffwam.frames import SLOT_TIMES, small_frame
from flyproof.agents.trajectory import Trajectory
from flyproof.agents.vision.crops import readable
from flyproof.cli.main import main
from flyproof.scenarios.reference import Reference
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.open_loop.poses import reference_motion
from flyproof.training.video_prediction import pictures
from flyproof.training.video_prediction.composing import Prediction, compose
from flyproof.training.video_prediction.features import features_of, frechet_distance
from flyproof.training.video_prediction.footage import Footage, first_observation, intended_path
from flyproof.training.video_prediction.judge import recover_motion
from flyproof.training.video_prediction.rig import Rig
from flyproof.training.video_prediction.scores import JUDGED_TIMES, VideoScores, is_aligned, kind_of, score_videos


class Case:
    """An episode, and in place of a model its true motion and its true small frames, blurred."""

    def __init__(self, scenario):
        self.episode = make_episode(load_scenario(scenario), 0, "val")
        self.first, self.footage = first_observation(self.episode), Footage(self.episode)
        self.path = intended_path(self.episode)
        self.real = self.footage.video(self.path, JUDGED_TIMES)
        states = self.path.at(SLOT_TIMES)
        depths = [readable(self.footage.depth(*each, 32)) for each in zip(states, SLOT_TIMES, strict=True)]
        frames = np.array(list(map(small_frame, self.real[2::2], depths)), float)
        self.prediction = Prediction(ndimage.gaussian_filter(frames, (0, 1, 2, 0)), states - self.path.states[0])
        self.intended = self.prediction.camera[-1]

    def composed(self, **changes):
        return compose(self.first, self.prediction._replace(**changes), JUDGED_TIMES)

    def recovered(self, video):
        return recover_motion(video, JUDGED_TIMES, Rig.of(self.first), self.footage.depth)[-1]


case_of = cache(Case)


@pytest.fixture(params=["translate", "rotate", "orbit", "lane"])
def case(request):
    return case_of(request.param)


def difference(one, other):
    return np.abs(one.astype(float) - other).mean()


def run(*words):
    with pytest.raises(SystemExit) as exit:
        main([str(word) for word in words])
    return exit.value.code


@pytest.mark.parametrize(
    ("intended", "kind", "right", "wrong"),
    [
        ((2, 0, 0, 0), "translation", (1.5, 0.3, 0, 0.1), [(-2, 0, 0, 0), (0, 2, 0, 0), (0.5, 0, 0, 0), (2, 0, 0, 1)]),
        ((0, 0, 0, 1.5), "rotation", (0.3, 0, 0, 1.2), [(0, 0, 0, -1.5), (0, 0, 0, 0), (2, 0, 0, 1.5)]),
        ((0, 3, 0, -1), "compound", (0, 4, 0, -1.4), [(0, 3, 0, 0), (0, 0, 0, -1)]),
    ],
)
def test_alignment(intended, kind, right, wrong):
    assert kind_of(np.array(intended)) == kind
    assert is_aligned(np.array(right), np.array(intended))
    assert not any(is_aligned(np.array(each), np.array(intended)) for each in wrong)


def test_the_frechet_distance_of_a_shift_and_of_a_shrinking():
    real = np.random.default_rng(0).normal(size=(400, 16))
    real -= real.mean(0)
    assert frechet_distance(real, real) == pytest.approx(0, abs=1e-6)
    assert frechet_distance(real + 2, real) == pytest.approx(4, rel=0.05)
    assert frechet_distance(real / 2, real) == pytest.approx(0.25)
    assert frechet_distance(real[:5], real[:5]) is None


def test_the_features_tell_a_blurred_or_frozen_video_from_a_noisy_copy():
    real = case_of("orbit").real
    noisy = (real + np.random.default_rng(0).integers(-1, 2, real.shape)).clip(0, 255).astype(np.uint8)
    near, blurred, frozen = (
        np.linalg.norm(features_of(video) - features_of(real))
        for video in (noisy, ndimage.gaussian_filter(real, (0, 2, 2, 0)), real[[0] * len(real)])
    )
    assert 2 * near < min(blurred, frozen)


def test_the_intended_motion_is_the_first_stage_alone():
    one, other = case_of("translate").episode, case_of("rotate").episode
    both = replace(
        one, reference=Reference(one.reference.legs + other.reference.legs), phases=one.phases + other.phases
    )
    assert kind_of(reference_motion(both)[-1]) == "compound"
    assert kind_of(intended_path(both).states[-1]) == "translation"


def test_a_camera_that_stays_shows_the_first_frame_whatever_is_painted():
    case = case_of("orbit")
    video = case.composed(camera=np.zeros((8, 5)), frames=np.random.default_rng(0).normal(size=(8, 16, 16, 4)))
    assert video.shape == (17, 128, 128, 3)
    assert difference(video, case.real[0]) < 1


def test_with_the_true_motion_it_looks_like_the_simulators_video(case):
    assert difference(case.composed()[1:6], case.real[1:6]) < 0.6 * difference(case.real[0], case.real[1:6])


def test_it_leaves_no_holes_even_where_the_depth_sensor_does(case):
    holes = np.random.default_rng(0).random(case.first.depth.shape) < 0.2
    for depth in (case.first.depth * 0, np.where(holes, 0, case.first.depth), case.first.depth + np.inf):
        grey = replace(case.first, image=np.full_like(case.first.image, 100), depth=depth)
        painted = case.prediction.frames * (0, 0, 0, 1)
        video = compose(grey, case.prediction._replace(frames=painted), SLOT_TIMES)
        assert np.abs(video - 100.0).max() <= 5


def test_what_was_painted_stays_and_later_paint_does_not_replace_it():
    camera, frames = np.tile([0, 0, 0, np.pi, 0], (8, 1)), np.zeros((8, 16, 16, 4))
    frames[0, :, :8, 0] = frames[1:, :, 8:, 2] = 2
    video = case_of("orbit").composed(camera=camera, frames=frames).astype(int)
    assert difference(video[2], video[-1]) < 0.5
    assert video[-1, 64, 20, 0] > video[-1, 64, 108, 0] + 40


def test_a_landing_stops_on_the_floor():
    case = case_of("translate")
    video = case.composed(camera=np.outer(np.arange(1, 9), [0, 0, -1, 0, 0]))
    assert difference(video[-3], video[-1]) == 0
    assert difference(video[-1, :30], video[-1, :30].mean((0, 1))) > 5


def test_the_judge_recovers_the_motion_of_real_and_composed_videos(case):
    assert case.recovered(case.real) == pytest.approx(case.intended, abs=0.15)
    assert case.recovered(case.composed()) == pytest.approx(case.intended, abs=0.3)


def test_the_judge_is_not_fooled(case):
    fakes = {
        "frozen": case.real[[0] * len(case.real)],
        "reversed": case.composed(camera=-case.prediction.camera),
        "another episode's": case.composed(camera=case_of("retreat").prediction.camera),
        "noise": np.random.default_rng(0).integers(256, size=case.real.shape, dtype=np.uint8),
        "blank after a start": np.concatenate([case.real[:2], np.full_like(case.real[2:], 128)]),
        "too faint to see": (127 + case.real / 100).astype(np.uint8),
    }
    assert [name for name, video in fakes.items() if is_aligned(case.recovered(video), case.intended)] == []


def test_the_judge_finds_a_motion_that_no_episode_asks_for():
    case, motion = case_of("orbit"), np.array([-0.8, 0.6, 0.5, -2.0, -0.4])
    path = Trajectory(np.array([0.0, 5.0]), case.path.states[0] + np.outer([0, 1], motion))
    assert case.recovered(case.footage.video(path, JUDGED_TIMES)) == pytest.approx(motion, abs=0.15)


def test_scores_keep_the_predicted_and_the_real_apart():
    case = case_of("translate")
    still = case.prediction._replace(camera=np.zeros((8, 5)))
    for prediction, aligned in ((case.prediction, 1), (still, 0)):
        scores = score_videos(lambda first, seed, given=prediction: given, [case.episode])["translation"]
        assert (scores.alignment.count, scores.alignment_of_real.count) == (aligned, 1)


def test_a_sheet_has_the_first_frame_and_eight_more():
    case = case_of("orbit")
    assert pictures.sheet(case.episode, case.first, case.prediction).width == 9 * pictures.TILE


def test_scores_stored_by_release_0_2_open_and_name_their_judge(tmp_path):
    rate = {"count": 1, "total": 2, "rate": 0.5, "interval": [0.09, 0.91]}
    by_motion = {"rotation": {"alignment": rate, "alignment_of_real": rate, "frechet": None}}
    (tmp_path / "old.json").write_text(
        json.dumps({"format": 1, "weights": "a", "fingerprint": "b", "by_motion": by_motion})
    )
    first, last = VideoScores.read(tmp_path / "old.json").lines()
    assert first.startswith("rotation: aligned 1/2")
    assert "reconstructor" in last


@pytest.mark.parametrize("name", ["diffwam-narrow.safetensors", "diffwam-format-1.safetensors"])
def test_weights_of_release_0_2_are_refused_with_a_reason(name, tmp_path, capsys):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / "weights-2.zip") as archive:
        weights = archive.extract(name, tmp_path)
    assert run("imagine", "--scenario", "orbit", "--weights", weights, "--out", tmp_path / "a.png") == 2
    assert "0.2.0" in capsys.readouterr().err


def test_it_needs_no_torch():
    code = "from flyproof.training.video_prediction import pictures, predictions, scores; import sys; "
    subprocess.run([sys.executable, "-c", code + "sys.exit('torch' in sys.modules)"], check=True)


def test_the_shipped_model_is_shown_beside_the_simulator_and_nothing_is_replaced(tmp_path):
    out = tmp_path / "dream.mp4"
    assert run("imagine", "--scenario", "orbit", "--split", "val", "--out", out) == 0
    about, *frames = imageio_ffmpeg.read_frames(out)
    assert about["size"][0] == 512
    assert len(frames) == 60
    assert frames[0] != frames[-1]
    assert run("imagine", "--scenario", "land", "--out", out) == 2


@pytest.mark.parametrize(("scenario", "kind"), [("forward", "translation"), ("rotate", "rotation")])
def test_the_shipped_models_videos_follow_the_words(scenario, kind, tmp_path):
    out = tmp_path / "scores.json"
    assert run("imagine", "--score", "--scenario", scenario, "--split", "val", "--episodes", 10, "--out", out) == 0
    assert VideoScores.read(out).by_motion[kind].alignment.rate >= 0.7
