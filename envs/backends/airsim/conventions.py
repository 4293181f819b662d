"""Between AirSim's conventions and ours: its frames (x forward, y right, z down) and its images."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats
from flyproof.envs.backend import BackendError, Frame
from flyproof.envs.backends.airsim import wire
from flyproof.envs.backends.airsim.client import Client
from flyproof.envs.backends.airsim.wire import ImageResponse

ATTEMPTS = 5  # Unreal now and then answers with an empty image
SKY = 1000.0  # m; where nothing is hit, depth comes back as some large float16


def to_vector(ours: Iterable[float]) -> wire.Vector:
    """A position, velocity or angular velocity."""
    x, y, z = map(float, ours)
    return wire.Vector(x, -y, -z)


def from_vector(theirs: Iterable[float]) -> Floats:
    """The inverse of `to_vector`."""
    return np.array(to_vector(theirs))


def to_pose(position: Iterable[float], quaternion: Iterable[float]) -> wire.Pose:
    """From an xyzw quaternion."""
    x, y, z, w = map(float, quaternion)
    return wire.Pose(to_vector(position), wire.Quaternion(w, x, -y, -z))


def from_quaternion(theirs: wire.Quaternion) -> Floats:
    """xyzw, of unit length again after travelling as float32."""
    w, x, y, z = theirs
    ours = np.array([x, -y, -z, w])
    return ours / np.linalg.norm(ours)


def take_picture(client: Client) -> Frame:
    """At the size that settings.json gives."""
    for _ in range(ATTEMPTS):
        images = client.images()
        if len(images) == 2 and all(image.width and image.height for image in images):
            return to_frame(*images, bgr=client.dialect.bgr)
    said = "; ".join({image.message for image in images if image.message})
    raise BackendError(f"AirSim at {client.connection.address} gave {ATTEMPTS} empty images in a row. {said}".strip())


def to_frame(colour: ImageResponse, depth: ImageResponse, *, bgr: bool) -> Frame:
    """RGB, and depth in metres with inf for the sky."""
    height, width = colour.height, colour.width
    if (depth.height, depth.width) != (height, width):
        raise InputError(
            f"AirSim draws colour at {width} x {height} but depth at {depth.width} x {depth.height}: "
            "restart it with the settings.json that `flyproof airsim-settings DIR` writes."
        )
    if len(colour.image_data_uint8) != height * width * 3 or len(depth.image_data_float) != height * width:
        raise BackendError(f"AirSim sent an image whose data does not fill {width} x {height} pixels.")
    rgb = np.frombuffer(colour.image_data_uint8, np.uint8).reshape(height, width, 3)
    metres = np.array(depth.image_data_float, np.float32).reshape(height, width)
    metres[metres > SKY] = np.inf
    return Frame((rgb[..., ::-1] if bgr else rgb).copy(), metres, None)


def fitted(frame: Frame, width: int, height: int) -> Frame:
    """Shrunk to this size with the same horizontal field of view, cutting rows off the top and bottom if need be."""
    rows, columns = frame.depth.shape
    kept = columns * height / width
    if width > columns or kept > rows:
        raise InputError(
            f"AirSim draws {columns} x {rows} pixels, which cannot give the {width} x {height} asked for: restart it "
            f"with the settings.json that `flyproof airsim-settings DIR --width {width} --height {height}` writes."
        )
    box = (0, (rows - kept) / 2, columns, (rows + kept) / 2)
    rgb = Image.fromarray(frame.rgb).resize((width, height), Image.Resampling.BOX, box)
    # Averaging depths across an edge would invent surfaces.
    depth = Image.fromarray(frame.depth).resize((width, height), Image.Resampling.NEAREST, box)
    return Frame(np.array(rgb), np.array(depth), None)
