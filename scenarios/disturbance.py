"""What can be made harder in an episode without changing its task."""

from pydantic import Field

from flyproof.core.settings import Settings


class Disturbance(Settings):
    """The defaults disturb nothing."""

    wind: float = Field(default=0.0, ge=0, le=15, description="steady level wind from a seeded direction, m/s")
    gusts: float = Field(default=0.0, ge=0, le=10, description="standard deviation of gusts, m/s")
    light: float = Field(default=1.0, ge=0, le=4, description="multiplies the light")
    camera_noise: float = Field(
        default=0.0, ge=0, le=1, description="standard deviation of pixel noise, as a share of white"
    )
    camera_blur: float = Field(default=0.0, ge=0, le=10, description="Gaussian blur, in pixels of a 128 px image")
    odometry_drift: float = Field(
        default=0.0, ge=0, le=1, description="odometry error, as a share of the distance flown"
    )
    clutter: float = Field(default=1.0, ge=0, le=5, description="multiplies the number of loose props")
    payload: float = Field(default=0.0, ge=0, description="extra mass that the controller is not told about, kg")
    response_lag: float = Field(default=0.0, ge=0, le=3, description="a slower vehicle: extra lag on its setpoints, s")
