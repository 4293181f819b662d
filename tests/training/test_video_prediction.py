import json

import imageio_ffmpeg
import numpy as np
import pytest

from flyproof.cli.main import main
from flyproof.training.video_prediction.scores import frechet_distance, is_aligned, kind_of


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


def test_it_writes_both_videos_side_by_side_and_replaces_nothing(tmp_path):
    out = tmp_path / "dream.mp4"
    assert run("imagine", "--scenario", "orbit", "--split", "val", "--out", out) == 0
    about, *frames = imageio_ffmpeg.read_frames(out)
    assert about["size"][0] == 512
    assert len(frames) == 60
    assert frames[0] != frames[-1]
    assert run("imagine", "--scenario", "land", "--out", out) == 2


def test_the_predicted_videos_follow_the_words(tmp_path):
    out = tmp_path / "scores.json"
    assert run("imagine", "--score", "--scenario", "forward", "--split", "val", "--episodes", 10, "--out", out) == 0
    assert json.loads(out.read_text())["by_motion"]["translation"]["alignment"]["count"] >= 3
