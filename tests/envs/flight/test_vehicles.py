"""Vehicle files."""

import pytest

from flyproof.core.errors import InputError
from flyproof.scenarios.vehicle import Vehicle, load_vehicle


def test_the_default_file_states_the_defaults():
    assert load_vehicle("default") == Vehicle()


def test_a_file_overrides_what_it_states_and_names_the_vehicle(tmp_path):
    path = tmp_path / "scout.yaml"
    path.write_bytes(b"\xef\xbb\xbfmass: 1.1\r\ncamera:\r\n  fov_deg: 70\r\n")
    vehicle = load_vehicle(str(path))
    assert (vehicle.name, vehicle.mass, vehicle.camera.fov_deg, vehicle.radius) == ("scout", 1.1, 70, 0.18)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("mass: 2", "cannot hover under control: it weighs 19.6 N and its four rotors give 18 N"),
        ("mass: -1", "mass"),
        ("mass: .nan", "mass"),
        ("mas: 1", "mas"),
        ("arm: 0.4", "outside the radius"),
        ("inertia: [4, 4, 7]", "inertia must lie between"),
        ("drag: 5", "could not lean far enough"),
        ("camera: {position: [0.5, 0, 0]}", "camera.position"),
        ("camera: {tilt_range_deg: [20, -90]}", "lower end"),
    ],
)
def test_one_that_cannot_fly_is_refused_with_the_reason(tmp_path, text, reason):
    path = tmp_path / "mine.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=r"mine\.yaml") as refusal:
        load_vehicle(path)
    assert reason in str(refusal.value)


def test_unknown_names_and_missing_files():
    with pytest.raises(InputError, match="Did you mean 'palm'"):
        load_vehicle("plam")
    with pytest.raises(InputError, match=r"nowhere\.yaml"):
        load_vehicle("nowhere.yaml")
