"""The back end and the real bridge, against the stand-in. With `-m heavy`, real PhysX moves the vehicle."""

import json
from contextlib import closing

import numpy as np
import pytest

from flyproof.cli.main import main
from flyproof.envs.backends import make_backend
from flyproof.envs.contract import CHECKS as REQUIRED
from flyproof.envs.feature_checks import FEATURE_CHECKS
from flyproof.envs.proving_ground import GROUND, START, block, scene_of
from flyproof.envs.sensing import SensorRequest
from flyproof.envs.simulation import Simulation
from flyproof.runners.records.views import VIEWS
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

NEED_A_CAMERA = {
    "colour order",
    "depth",
    "shapes",
    "fresh frames",
    "movers",
    "decals",
    "meshes",
    "named sensors",
    "waiting movers",
}
CHECKS = REQUIRED | {str(feature): check for feature, check in FEATURE_CHECKS.items()}


@pytest.fixture(scope="module")
def isaac(describe, engine):
    with closing(make_backend(str(describe(**engine)))) as backend:
        yield backend


@pytest.mark.parametrize("check", CHECKS)
def test_the_contract(isaac, engine, check):
    if engine and check in NEED_A_CAMERA:
        pytest.skip("ovphysx has no camera")
    passed, detail = CHECKS[check](isaac)
    assert passed, detail


def test_it_follows_the_embedded_simulator_under_wind_and_payload(isaac):
    scene, tracks = scene_of([GROUND]), []
    with closing(make_backend("bullet")) as bullet:
        for backend in (isaac, bullet):
            backend.reset(scene, Vehicle(), START._replace(yaw=2.0), 0.2)
            for command in [(1.5, 0, 0.5)] * 8 + [(-1, 1, -0.5)] * 8:
                backend.advance(np.array(command, dtype=float), 1.0, np.array([0.0, 3.0, 0.0]), 0.1)
                tracks.append(np.r_[backend.state().position, backend.state().quaternion])
    np.testing.assert_allclose(*np.split(np.array(tracks), 2), atol=0.01)


def test_a_mover_that_passes_within_one_step_is_felt_on_time(isaac):
    """A post crosses the rim between 0.53 and 0.57 s, and is clear of it at 0.5 and 0.6."""
    scene = scene_of([GROUND, block((0, 0, 2), (0.02, 0.02, 1))], track=[(0, 0.19, -2.2, 0), (1, 0.19, 1.8, 0)])
    isaac.reset(scene, Vehicle(), START, 0.0)
    felt = []
    for _ in range(6):
        isaac.advance(np.zeros(3), 0.0, np.zeros(3), 0.1)
        felt.append(sorted(isaac.contacts()))
    assert felt == [[]] * 5 + [[1]]


def test_a_run_passes_and_keeps_the_simulators_own_frames(describe, tmp_path):
    backend = describe(standin={"release": "6.0.1"})
    arguments = "run --agent expert --scenario traverse --split val --episodes 1 --workers 0 --video none"
    with pytest.raises(SystemExit) as leaving:
        main([*arguments.split(), "--backend", str(backend), "--out", str(tmp_path)])
    assert leaving.value.code == 0
    assert json.loads((tmp_path / "summary.json").read_text())["passed"] == 1
    assert json.loads((tmp_path / "run.json").read_text())["fingerprints"]["simulator"].startswith("isaac-6.0-v1/")
    assert len(list(tmp_path.glob(f"episodes/*/{VIEWS}"))) == 1


@pytest.mark.heavy
def test_a_textured_warehouse_looks_the_same_through_every_sensor(start):
    episode = make_episode(load_scenario("scan"), 0, "val", vehicle=load_vehicle("inventory"))
    request = SensorRequest((96, 64), True, sensors=("left", "down", "below"))
    with closing(make_backend("bullet")) as bullet:
        theirs, ours = (Simulation(episode, backend).read(request) for backend in (start(), bullet))
    assert theirs.ranges == pytest.approx(ours.ranges, abs=0.01)
    for name, camera in ours.cameras.items():
        assert np.isclose(theirs.cameras[name].depth, camera.depth, atol=0.02).mean() > 0.97
    assert np.corrcoef(theirs.cameras["left"].image.ravel(), ours.cameras["left"].image.ravel())[0, 1] > 0.8
