"""Our client and the stand-in server, each against exchanges recorded from AirLib's own server."""

import csv
import json
import math
from pathlib import Path

import msgpack
import numpy as np
import pytest
from pytest import approx
from standin_wire import signatures
from standin_world import TICK, World

from flyproof.core.frames import Pose, heading
from flyproof.envs.backends.airsim import conventions, wire
from flyproof.envs.backends.airsim.conventions import to_frame
from flyproof.envs.backends.airsim.rpc import Connection, RefusedCallError
from flyproof.envs.proving_ground import block, scene_of
from flyproof.scenarios.vehicle import Vehicle

RECORDINGS = Path(__file__).parent / "recordings"

STRUCTS = {
    "getMultirotorState": wire.MultirotorState,
    "simGetGroundTruthKinematics": wire.Kinematics,
    "simGetVehiclePose": wire.Pose,
    "simGetObjectPose": wire.Pose,
    "simGetCollisionInfo": wire.Collision,
}


@pytest.fixture
def exchanges(dialect):
    """(method, arguments, error, result)"""
    rows = map(json.loads, (RECORDINGS / f"{dialect}.jsonl").read_text().splitlines())
    return [
        (*msgpack.unpackb(bytes.fromhex(row["request_hex"]))[2:], *msgpack.unpackb(bytes.fromhex(row["reply_hex"]))[2:])
        for row in rows
    ]


def results(exchanges, wanted):
    return [result for method, _, error, result in exchanges if method == wanted and error is None]


def shape(value):
    """Types, keys and order, without the values."""
    if isinstance(value, dict):
        return [(key, shape(item)) for key, item in value.items()]
    return [shape(item) for item in value] if isinstance(value, list) else type(value).__name__


def recorded_dialect(exchanges):
    return wire.dialect_of(results(exchanges, "getServerVersion")[0], results(exchanges, "simGetVehiclePose")[0])


def test_the_dialect_is_told_from_recorded_replies(dialect, exchanges):
    expected = {"airsim-1.8.1": wire.AIRSIM, "colosseum": wire.COLOSSEUM, "cosys-3.3": wire.COSYS}
    assert recorded_dialect(exchanges) is expected[dialect]


def test_recorded_replies_decode(exchanges):
    decoded = {name: [wire.decode(struct, raw) for raw in results(exchanges, name)] for name, struct in STRUCTS.items()}
    placed = decoded["simGetGroundTruthKinematics"][0]
    assert conventions.from_vector(placed.position) == approx([1, -2, 10])
    assert heading(conventions.from_quaternion(placed.orientation)) == approx(-0.5)
    stamps = [state.timestamp for state in decoded["getMultirotorState"]]
    assert 1.7e18 < stamps[0] < stamps[1] < stamps[2] < stamps[0] + 60e9
    hits = [(hit.has_collided, hit.object_name, hit.normal.z_val) for hit in decoded["simGetCollisionInfo"]]
    assert hits == [(False, "", 0), (True, "Ground", -1), (False, "Ground", -1)]
    known, unknown = decoded["simGetObjectPose"]
    assert known.position == (6, 1, -2)
    assert math.isnan(unknown.position.x_val)


def test_recorded_images_decode(exchanges):
    *_, both, empty = (
        [wire.decode(wire.ImageResponse, raw) for raw in each] for each in results(exchanges, "simGetImages")
    )
    frame = to_frame(*both, bgr=recorded_dialect(exchanges).bgr)
    pixel = np.arange(12).reshape(3, 4)
    assert np.array_equal(frame.rgb, np.stack([200 + pixel, 100 + pixel, pixel], axis=-1))
    assert np.array_equal(frame.depth, 1 + pixel / 4)
    assert (empty[0].width, empty[0].height) == (0, 0)


def test_every_request_of_ours_has_a_recorded_shape(dialect, exchanges, serve, connect):
    server = serve(dialect)
    backend = connect(server)
    scene = scene_of([block((5, 0, 1), (1, 1, 1)), block((0, 0, 1), (1, 1, 1))], track=[(0, 9, 0, 0), (1, 8, 0, 0)])
    backend.reset(scene, Vehicle(), Pose(0, 0, 2, 1), 0)
    backend.advance(np.array([1, 0, 0]), 1, np.array([2, 0, 0]), 0.1)
    backend.capture(0, 32, 32)
    backend.close()
    accepted = {}
    for method, arguments, error, _ in exchanges:
        accepted.setdefault(method, []).append(None if error else shape(arguments))
    assert {method for method, _ in server.requests} - accepted.keys() == {"simSetObjectMaterialFromTexture"}
    for method, arguments in server.requests:
        if method in accepted:
            assert shape(arguments) in accepted[method], method


def test_the_stand_in_answers_and_refuses_as_the_real_server_did(dialect, exchanges, serve, cleanup):
    server = serve(dialect, size=(4, 3))
    server.empty_every = 99
    link = cleanup(Connection(f"127.0.0.1:{server.port}", 60))
    compared = 0
    for method, arguments, error, result in exchanges:
        if error is not None:
            with pytest.raises(RefusedCallError) as refusal:
                link.wait(link.send(method, arguments))
            assert str(refusal.value).endswith(error)
        elif method in signatures(dialect) and method != "moveByVelocity" and "empty" not in str(arguments):
            answer = link.wait(link.send(method, arguments))
            assert shape(answer) == shape(result), method
            if isinstance(result, bool | int):
                assert answer == result, method
        else:
            continue
        compared += 1
    assert compared >= 50
    assert server.world.position == approx([1, 2, 0])  # the last pose recorded lacks its z, which silently became 0
    assert server.misuses == ["z_val"]


@pytest.mark.parametrize(
    ("series", "axis"),
    [("vx_1_mps", 0), ("vy_1_mps", 1), ("vx_3_mps", 0), ("vz_1_mps", 2), ("vz_-1_mps", 2), ("yaw_rate_45_degps", 3)],
)
def test_the_stand_in_has_the_recorded_step_response(series, axis):
    with (RECORDINGS / "step-response.csv").open() as table:
        rows = [
            (row["t"], row["commanded"], row["measured"]) for row in csv.DictReader(table) if row["series"] == series
        ]
    times, commanded, measured = np.array(rows, dtype=float).T
    world = World()
    world.place([0, 0, -50], 0.0, [0, 0, 0])
    world.armed, world.flown, world.goal = True, True, tuple(commanded[0] * np.eye(4)[axis])
    response = []
    for ticks in np.diff(np.rint(times / TICK), prepend=0):
        world.run(int(ticks))
        response.append([*world.velocity, world.yaw_rate][axis])
    assert response == approx(measured, abs=0.045 * abs(commanded[0]))
