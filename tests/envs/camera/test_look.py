"""Light, shadows and textures. Policies are trained on this look."""

import colorsys
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.scene import Light, Mover, Pattern, Shape
from flyproof.scenarios.world import COLORS, build_warehouse

GOLDEN = Path(__file__).with_name("look.png")


def looking(position, yaw=0.0, down=0.0):
    return CameraPose(np.array(position, dtype=float), Rotation.from_euler("ZY", [yaw, down]).as_quat())


@pytest.fixture(scope="module")
def sampler(part, scene_of):
    """Every pattern on a box and on a round shape."""
    colors = (0.8, 0.1, 0.1), (0.7, 0.55, 0.35), (0.1, 0.3, 0.8), (0.95, 0.8, 0.1)
    things = [part((0, 0, -0.1), (20, 20, 0.1), pattern=Pattern.CONCRETE)]
    for i in range(20):
        shape = Shape(0 if i < 10 else 1 + i % 3)
        position = 3 + 1.3 * (i // 5), 1.2 * (i % 5 - 2), 0.7 if shape == Shape.CAPSULE else 0.35
        things.append(part(position, 0.35, shape, color=colors[i % 4], pattern=Pattern(i % 10)))
    return scene_of(*things)


def test_the_look_is_the_one_that_policies_were_trained_on(sampler):
    """After a deliberate change: raise the back end's version, retrain, and run this with UPDATE_GOLDEN=1."""
    picture = Renderer(sampler).render(looking((0.7, 0.3, 2.6), 0.03, 0.6), 256, 160, 85).rgb
    if os.environ.get("UPDATE_GOLDEN"):
        Image.fromarray(picture).save(GOLDEN, optimize=True)
    difference = np.abs(picture.astype(int) - np.asarray(Image.open(GOLDEN)))
    assert (difference > 1).mean() < 0.001 and (difference > 0).mean() < 0.02


def test_a_picture_does_not_depend_on_earlier_ones(sampler):
    pose, renderer = looking((0, 0, 2), 0, 0.4), Renderer(sampler)
    before = renderer.render(pose, 50, 30, 90)
    kept = before.rgb.copy()
    renderer.render(looking((4, 0, 3), 2, 1), 50, 30, 70, extra_parts=sampler.parts)
    assert np.array_equal(before.rgb, kept) and np.array_equal(renderer.render(pose, 50, 30, 90).rgb, kept)


@pytest.mark.parametrize("name", COLORS)
def test_named_colours_survive_the_halls_lights(part, scene_of, floor, name):
    def hue(rgb):
        return colorsys.rgb_to_hsv(*rgb)[0]

    hues = {other: hue(color.rgb) for other, color in COLORS.items() if np.ptp(color.rgb) > 0.3}
    for seed, pattern in enumerate([Pattern.PLAIN, Pattern.METAL, Pattern.WOOD, Pattern.FABRIC] * 2):
        light = build_warehouse(np.random.default_rng(seed)).layout.light
        crate = part((0, 0, 0.5), 0.5, color=COLORS[name].rgb, pattern=pattern)
        renderer = Renderer(scene_of(floor, crate, light=light))
        for yaw in np.arange(4) * np.pi / 2:
            frame = renderer.render(looking((-3 * np.cos(yaw), -3 * np.sin(yaw), 1.5), yaw, 0.3), 64, 64, 90)
            seen = frame.rgb[frame.ids == 1].mean(axis=0) / 255
            if name in hues:
                assert min(hues, key=lambda other: abs((hues[other] - hue(seen) + 0.5) % 1 - 0.5)) == name
                assert np.ptp(seen) > 0.3
            else:
                assert np.ptp(seen) < 0.12 and (seen.mean() > 0.6 if name == "white" else seen.mean() < 0.2)


def test_light_scales_everything_but_lamps(part, scene_of, floor):
    lamp = part((3, 0, 1), 0.3, color=(1.0, 0.8, 0.2), pattern=Pattern.LAMP)
    full, half, none = (
        Renderer(scene_of(floor, lamp, light=Light(key=share / 2, ambient=share / 2))).render(
            looking((0, 0, 1)), 32, 32, 90
        )
        for share in (1, 0.5, 0)
    )
    assert np.abs(full.rgb / 2 - half.rgb)[full.ids == 0].max() <= 1
    assert not none.rgb[none.ids == 0].any() and (none.rgb[none.ids == 1] == (255, 204, 51)).all()


@pytest.mark.parametrize("kind", ["fixed", "moving", "extra"])
def test_parts_shade_the_floor_near_them_only(part, scene_of, floor, kind):
    pose, crate = looking((0, 0, 1), 0, 0.3), part((3, 0, 0.5), (0.4, 0.4, 0.1))
    crate["object"] = 1
    scene = {
        "fixed": scene_of(floor, crate),
        "moving": scene_of(floor, movers=[Mover(1, crate, np.zeros((1, 4)))]),
        "extra": scene_of(floor),
    }[kind]
    frame = Renderer(scene).render(pose, 65, 65, 90, extra_parts=crate if kind == "extra" else None)
    bare = Renderer(scene_of(floor)).render(pose, 65, 65, 90)
    kept = frame.rgb[..., 0] / np.maximum(bare.rgb[..., 0], 1)
    assert frame.ids[33, 32] == 0 and kept[33, 32] < 0.7  # straight under it
    assert (kept[45:] == 1).all() and (kept[30:, :18] == 1).all()


@pytest.mark.parametrize("pattern", Pattern)
def test_distant_textures_do_not_shimmer(part, scene_of, pattern):
    renderer = Renderer(scene_of(part((26, 0, 5), (1, 40, 40), pattern=pattern)))
    # A pixel is 39 cm there: a point-sampled stripe would flip from black to full within this step.
    before, after = (renderer.render(looking((0, y, 5)), 128, 128, 90).rgb.astype(int) for y in (0, 0.02))
    assert np.abs(before - after).max() <= 12


def test_shadows_that_overlap_do_not_depend_on_the_order_of_parts(part, scene_of, floor):
    """Ground that is dark already is passed over, so a wrong guess of that would show as a difference."""
    rng = np.random.default_rng(0)
    things = [part(rng.uniform((1, -3, 0.2), (7, 3, 2)), rng.uniform(0.05, 0.3, 3)) for _ in range(60)]
    pose = CameraPose(np.array([-1.0, 0, 2.5]), np.array([0, 0.3, 0, 0.954]))
    first, second = (Renderer(scene_of(floor, *order)).render(pose, 130, 98, 90) for order in (things, things[::-1]))
    bare = Renderer(scene_of(floor)).render(pose, 130, 98, 90)
    ground = first.ids == 0
    assert (first.rgb[ground] < bare.rgb[ground]).mean() > 0.1
    assert (first.rgb[ground] == second.rgb[ground]).all()
