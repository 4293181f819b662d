"""The frames that logs are written in, and the way from each to the task's: right-handed with z up."""

import re
from dataclasses import dataclass, field

import numpy as np

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats


def axis(name: str) -> Floats:
    """A unit vector, from a name such as "x" or "-z"."""
    if not re.fullmatch(r"[-+]?[xyz]", name):
        raise InputError(f"{name!r} is not an axis. Choose from: x, y, z, -x, -y, -z.")
    return np.eye(3)["xyz".index(name[-1])] * (-1 if name[0] == "-" else 1)


@dataclass(frozen=True)
class Frame:
    """`axes` are the task's x, y and z in the log's terms, such as "x,-z,y"."""

    axes: str
    words: str = field(compare=False)
    nose: str = "x"  # the body's forward axis, by this frame's custom
    compass: bool = field(default=False, compare=False)  # the task's x is north

    @property
    def matrix(self) -> Floats:
        """(3, 3), from the log's coordinates to the task's. It mirrors if the log is left-handed."""
        return np.array([axis(name) for name in self.axes.split(",")])

    def turned(self, yaw: Floats) -> Floats:
        """Headings in the task's frame, from angles about the log's own upright axis."""
        matrix = self.matrix
        if matrix[2, 2]:
            x, y = matrix[:2, :2] @ [np.cos(yaw), np.sin(yaw)]
            return np.arctan2(y, x)
        return yaw * np.linalg.det(matrix) * matrix[2].sum()


Z_UP = Frame("x,y,z", "z up, as logged")
NED = Frame("x,-y,-z", "north-east-down, judged as x north, y west, z up", compass=True)
Y_UP = Frame("x,-z,y", "y up, judged as its x, -z, y")
EAST_NORTH_UP = Frame("y,-x,z", "east-north-up, judged as x north, y west, z up", compass=True)
FRAMES = {
    "z-up": Z_UP,
    "enu": Z_UP,
    "flu": Z_UP,
    "nwu": Frame("x,y,z", "x north, y west, z up, as logged", compass=True),
    "ned": NED,
    "frd": Frame("x,-y,-z", "z down, judged as its x, -y, -z"),
    "y-up": Y_UP,
    "optical": Frame("z,-x,-y", "a camera's, judged as its z, -x, -y", nose="z"),
    "unity": Frame("z,-x,y", "left-handed with y up, judged as its z, -x, y", nose="z"),
    "unreal": Frame("x,-y,z", "left-handed with z up, judged as its x, -y, z"),
}


def parse_frame(text: str) -> Frame:
    """A name, or three axes."""
    name = text.lower().replace(" ", "").replace("+", "")
    for known, frame in FRAMES.items():
        if re.sub("[-_]", "", name) == known.replace("-", ""):
            return frame
    if re.fullmatch(r"(-?[xyz],){2}-?[xyz]", name) and set(name) >= set("xyz"):
        return Frame(name, f"judged as its {name.replace(',', ', ')}")
    raise InputError(f"Unknown frame {text!r}. Choose from: {', '.join(FRAMES)}; or give three axes, such as x,-z,y.")
