"""A vehicle's pose from ROS's tf, where each frame is given relative to its parent."""

from collections.abc import Mapping

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.scenarios.logs.choosing import choose_vehicle, words_of
from flyproof.scenarios.logs.log import Signal

Links = Mapping[str, tuple[str, Floats]]
"""By child frame: its parent, and rows of time, x, y, z and an xyzw quaternion."""


def pose_in_root(source: str, links: Links, asked: str | None) -> tuple[str, str, Floats]:
    """The vehicle's frame, the frame at the root of its tree, and its rows in that one."""
    from scipy.spatial.transform import Rotation

    moving = [child for child, (_, rows) in links.items() if len(rows) > 1]
    if not moving:
        raise InputError(f"{source}: no frame in tf moves")
    bodies = [child for child in links if words_of(child).endswith("base_link")]
    parents = {links[child][0] for child in moving}
    leaves = bodies or [child for child in moving if child not in parents]
    if asked is not None:
        leaves = [child for child in bodies if words_of(child).startswith(f"{words_of(asked)}_base_link")]
        leaves = leaves or [choose_vehicle(source, list(links), asked)]
    chain = [choose_vehicle(source, leaves or moving, None)]
    while (parent := links[chain[-1]][0]) in links and parent not in chain:
        chain.append(parent)
    time = max((links[child][1][:, 0] for child in chain), key=len)
    position, turn = np.zeros((len(time), 3)), Rotation.identity(len(time))
    for child in chain:
        rows = links[child][1]
        poses = Signal.of(rows[:, 0], np.where(rows[:, 4:].any(axis=1, keepdims=True), rows[:, 1:], np.nan))
        if poses is None:
            raise InputError(f"{source}: tf never gives a valid pose of {child}")
        step = Rotation.from_quat(poses.latest(time)[:, 3:])
        position, turn = step.apply(position) + poses.latest(time)[:, :3], step * turn
    return chain[0], parent, np.column_stack([time, position, turn.as_quat()])
