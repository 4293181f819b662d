import math

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from flyproof.core.errors import InputError
from flyproof.scenarios.scene import STRIDE
from flyproof.scenarios.world import (
    SLOTS,
    TELLING_SLOTS,
    build_warehouse,
    draw_distractors,
    draw_outfit,
    make_prop,
    standing_track,
    walk_track,
)


def worker(track, seed=0):
    rng = np.random.default_rng(seed)
    builder = build_warehouse(rng)
    builder.add_worker(draw_outfit(rng), track)
    return builder.build().movers[0]


def lowest(mover, upper_joint_above, side):
    """The index of the lowest part of a leg or an arm."""
    position, joint = mover.parts["position"], mover.joints[:, 1]
    limb = (joint > upper_joint_above) & (joint < upper_joint_above + 0.5) & (position[:, 1] * side > 0)
    return np.where(limb, position[:, 2], np.inf).argmin()


def test_legs_alternate_and_arms_oppose_them():
    mover = worker(walk_track([(0, 0), (20, 0)], 1.0))
    x = np.array([mover.posed(time)["position"][:, 0] for time in np.linspace(2, 2 + 2 * STRIDE, 60)])
    left_foot, right_foot, left_hand = (
        x[:, lowest(mover, 0.5, 1)],
        x[:, lowest(mover, 0.5, -1)],
        x[:, lowest(mover, 1, 1)],
    )
    assert np.ptp(left_foot) == pytest.approx(STRIDE / 2, rel=0.25)
    assert np.corrcoef(left_foot, right_foot)[0, 1] < -0.8
    assert np.corrcoef(right_foot, left_hand)[0, 1] > 0.6


def test_the_gait_follows_distance_not_time():
    slow, fast = (worker(walk_track([(0, 0), (20, 0)], speed)) for speed in (1.0, 1.6))
    assert np.allclose(slow.parts_at(4.0)["position"], fast.parts_at(2.5)["position"])
    assert not np.allclose(slow.posed(4.0)["position"], fast.posed(4.0)["position"], atol=0.05)


def test_a_worker_settles_smoothly_into_standing():
    mover = worker(walk_track([(0, 0), (3, 0)], 1.2) + np.array([1.0, 0, 0, 0]))
    poses = np.array([mover.posed(time)["position"] for time in np.arange(0, 5, 0.02)])
    standing = worker(standing_track((0, 0), 0.0)).posed(7.0)["position"]
    assert np.allclose(poses[0], standing) and np.allclose(poses[-1], standing)
    assert np.abs(np.diff(poses, axis=0)).max() < 0.08


@pytest.mark.parametrize("seed", range(10))
def test_a_walking_worker_holds_together_with_a_foot_on_the_floor(seed, bounds):
    mover = worker(walk_track([(0, 0), (4, 0), (4, 4)], 1.2), seed)
    for time in np.linspace(0, 7, 15):
        low, high = bounds(mover.parts_at(time))
        touching = ((low[:, None] <= high) & (high[:, None] >= low)).all(axis=2)
        assert connected_components(touching)[0] == 1
        assert abs(low[:, 2].min()) < 0.06
        assert 1.7 < high[:, 2].max() < 1.95


def test_a_track_keeps_its_speed_and_turns_the_short_way():
    track = walk_track([(0, 0), (-4, 1), (-4, 1), (-8, 0)], 2.0)
    assert np.allclose(np.linalg.norm(np.diff(track[:, 1:3], axis=0), axis=1) / np.diff(track[:, 0]), 2.0)
    assert track[-1, 3] - track[0, 3] == pytest.approx(2 * math.atan(1 / 4))
    with pytest.raises(InputError, match="two different points"):
        walk_track([(1, 1), (1, 1)], 1.0)


def test_a_forklift_drives_forks_first():
    builder = build_warehouse(np.random.default_rng(0))
    index = builder.add_moving(make_prop("forklift"), walk_track([(0, 0), (0, 6)], 1.5))
    parts = builder.build().moving_parts(2.0)
    assert set(parts["object"]) == {index}
    assert parts["position"][:, 1].max() == pytest.approx(3.0 + make_prop("forklift").parts["position"][:, 0].max())


def test_distractors_share_two_or_three_yet_a_large_garments_colour_tells_the_target():
    rng = np.random.default_rng(0)
    counts = set()
    for _ in range(40):
        target = draw_outfit(rng)
        for other in draw_distractors(rng, target, 4):
            counts.add(sum(other[slot] == target[slot] for slot in SLOTS))
            assert any(other[slot] == target[slot] for slot in TELLING_SLOTS)
            assert any(other[slot].color != target[slot].color for slot in TELLING_SLOTS)
    assert counts == {2, 3}
