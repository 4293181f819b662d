from dataclasses import replace

import numpy as np
import pytest

from flyproof.agents.language.intent import Referent
from flyproof.agents.vision.crops import nearest_in_cells, readable
from flyproof.agents.vision.percept import fits
from flyproof.agents.vision.seeing import Vision
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.training.vision.truth import Sights


@pytest.fixture(scope="module")
def vision():
    return Vision()


def from_the_start(name, seed, fov=90.0):
    episode = make_episode(load_scenario(name), seed, "val")
    view = Sights(episode.scene, episode.vehicle).view(np.array([*episode.start, episode.start_tilt]), 0.0, 256, fov)
    return episode, view


def error(episode, view, percept):
    """Level metres from the target to the thing that best fits its kind and colour."""
    target = episode.scene.objects[episode.target]
    best = fits(percept.things.classes, Referent(target.kind, target.traits["color"])).prod(1).argmax()
    return np.linalg.norm((percept.things.tops[best] @ view.rotation.T + view.position - target.position)[:2])


@pytest.mark.parametrize(("fov", "light"), [(90.0, 1.0), (110.0, 1.0), (90.0, 0.3)])
def test_it_finds_the_named_thing_where_the_simulator_has_it(vision, fov, light):
    for episode, view in (from_the_start("orbit", seed, fov) for seed in range(3)):
        image = (view.frame.rgb * light).astype(np.uint8)
        assert error(episode, view, vision.look(image, view.frame.depth, view.lens, episode.start_tilt)) < 0.3
        assert error(episode, view, vision.look(image, None, view.lens, episode.start_tilt)) < 1.8


def test_a_wrong_lens_puts_things_in_wrong_places(vision):
    _, view = from_the_start("orbit", 0)
    stated = view.lens._replace(fx=2 * view.lens.fx, fy=2 * view.lens.fy)
    right, wrong = (vision.look(view.frame.rgb, view.frame.depth, lens, -0.26) for lens in (view.lens, stated))
    assert np.abs(wrong.things.tops[:, 0]).max() < 0.7 * np.abs(right.things.tops[:, 0]).max()


@pytest.mark.parametrize("depth", [None, 0.0, np.inf, np.nan])
def test_a_blank_picture_shows_nothing(vision, depth):
    _, view = from_the_start("orbit", 0)
    blank = replace(view.frame, rgb=np.zeros_like(view.frame.rgb))
    sensed = None if depth is None else np.full((256, 256), depth, np.float32)
    percept = vision.look(blank.rgb, sensed, view.lens, 0.0)
    assert not len(percept.things.tops)
    assert np.isfinite(percept.depth).all()


def test_a_pole_one_pixel_wide_is_not_lost_in_its_cell():
    depth = np.full((256, 256), np.inf, np.float32)
    depth[:, 101] = 2.0
    cells = nearest_in_cells(readable(depth), np.array([60.0, 20.0, 140.0, 200.0])).reshape(12, 8)
    assert (cells == 2.0).sum(0).tolist() == [0, 0, 0, 0, 12, 0, 0, 0]
