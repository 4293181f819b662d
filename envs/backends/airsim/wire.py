"""AirSim's structs and the three ways of sending them. Everything here is NED, with quaternions wxyz.

Each struct lists its fields in the server's order, because Colosseum sends them as arrays. The server turns a
misspelt or missing field into 0 without complaint, so nothing is sent that is not built from these.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from flyproof.envs.backend import BackendError

StructT = TypeVar("StructT", bound=tuple[Any, ...])


class Vector(NamedTuple):
    x_val: float = 0.0
    y_val: float = 0.0
    z_val: float = 0.0


class Quaternion(NamedTuple):
    w_val: float
    x_val: float
    y_val: float
    z_val: float


class Pose(NamedTuple):
    position: Vector
    orientation: Quaternion


class Kinematics(NamedTuple):
    position: Vector
    orientation: Quaternion
    linear_velocity: Vector = Vector()
    angular_velocity: Vector = Vector()  # in the body frame
    linear_acceleration: Vector = Vector()
    angular_acceleration: Vector = Vector()


class YawMode(NamedTuple):
    is_rate: bool
    yaw_or_rate: float  # degrees


class Collision(NamedTuple):
    """Unless `has_collided`, the other fields are left over from an earlier one."""

    has_collided: bool
    penetration_depth: float
    time_stamp: int
    normal: Vector
    impact_point: Vector
    position: Vector
    object_name: str


class MultirotorState(NamedTuple):
    collision: Any  # never filled
    kinematics_estimated: Any  # the flight controller's belief, which need not be the truth
    gps_location: Any
    timestamp: int  # simulated ns


class ImageRequest(NamedTuple):
    camera_name: str
    image_type: int
    pixels_as_float: bool
    compress: bool = False


class AnnotatedImageRequest(NamedTuple):
    camera_name: str
    image_type: int
    pixels_as_float: bool
    compress: bool = False
    annotation_name: str = ""


class ImageResponse(NamedTuple):
    image_data_uint8: bytes
    image_data_float: list[float]
    camera_position: Vector
    camera_name: str
    camera_orientation: Quaternion
    time_stamp: int
    message: str
    pixels_as_float: bool
    compress: bool
    width: int
    height: int


@dataclass(frozen=True)
class Dialect:
    """How one family of servers differs from the others."""

    name: str
    arrays: bool = False  # structs travel as arrays, not maps
    camera_tail: tuple[bool, ...] = (False,)  # `external`, last in every camera call
    object_pose_tail: tuple[bool, ...] = ()  # `conventions`
    image_request: type[ImageRequest | AnnotatedImageRequest] = ImageRequest
    bgr: bool = True

    def encode(self, value: Any) -> Any:
        """Arguments as msgpack's plain lists and maps."""
        if not isinstance(value, tuple | list):
            return value
        items = [self.encode(item) for item in value]
        return dict(zip(value._fields, items, strict=True)) if hasattr(value, "_fields") and not self.arrays else items


AIRSIM = Dialect("AirSim")
COLOSSEUM = Dialect("Colosseum", arrays=True)
COSYS = Dialect(
    "Cosys-AirSim", camera_tail=(), object_pose_tail=(True,), image_request=AnnotatedImageRequest, bgr=False
)


def dialect_of(server_version: int, any_struct: Any) -> Dialect:
    """AirSim and Colosseum both call themselves version 1, so the form of a struct tells them apart."""
    if server_version == 1:
        return COLOSSEUM if isinstance(any_struct, list) else AIRSIM
    if server_version in (3, 4):
        return COSYS
    raise BackendError(
        f"its protocol version is {server_version}; Flyproof speaks 1 (AirSim, Colosseum), 3 and 4 (Cosys)"
    )


def decode(struct: type[StructT], raw: Any) -> StructT:
    """A struct from a map or an array. Fields after those that we list are ignored."""
    fields = struct.__annotations__
    try:
        values = [raw[name if isinstance(raw, dict) else index] for index, name in enumerate(fields)]
    except (LookupError, TypeError) as error:
        raise BackendError(f"AirSim sent a malformed {struct.__name__}: {str(raw)[:80]}") from error
    pairs = zip(fields.values(), values, strict=True)
    return struct(*(decode(kind, value) if hasattr(kind, "_fields") else value for kind, value in pairs))
