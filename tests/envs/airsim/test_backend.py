"""The AirSim back end over a real socket, against the stand-in server."""

import json
import os
import socket
import subprocess
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image
from pytest import approx
from standin_world import BALL, STOCK, Actor

from flyproof.agents import Agent, AgentCard, Stop
from flyproof.agents.registry import load_agent
from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.core.frames import Pose, rotation_matrix
from flyproof.envs.backend import UNLISTED, BackendError, Frame
from flyproof.envs.backends import choose_backend, make_backend
from flyproof.envs.backends.airsim.conventions import fitted
from flyproof.envs.contract import examine, hull, step_length
from flyproof.envs.proving_ground import GREEN, block, dominant_channel, scene_of
from flyproof.runners.batch.arguments import make_arguments
from flyproof.runners.batch.planning import plan_run
from flyproof.runners.doctor.lighting import first_view
from flyproof.runners.rollout import rollout
from flyproof.scenarios.checks import judge
from flyproof.scenarios.episode import InstructionChange
from flyproof.scenarios.scenario import load_scenario, make_episode
from flyproof.scenarios.sensors import FixedCamera
from flyproof.scenarios.vehicle import Vehicle, load_vehicle

WALL = scene_of([block((3, 0, 2), (0.5, 2, 2), GREEN)])
CALM = np.zeros(3)
LEVEL = "level: {origin: [10, 20, 0.32], objects: {block 0: Crate_7}}"  # the stand-in's ground is at z = 0.32


def begin(backend, scene=WALL):
    backend.reset(scene, Vehicle(), Pose(0, 0, 2, 0), 0.0)
    return backend


def first_contact(backend, velocity):
    for _ in range(80):
        backend.advance(np.array(velocity), 0.0, CALM, 0.1)
        if backend.contacts():
            break
    return backend.contacts()


def command(*words):
    with pytest.raises(SystemExit) as leaving:
        main([str(word) for word in words])
    return leaving.value.code


def add_crate(server, position, movable=True):
    server.world.actors["Crate_7"] = Actor(
        "Cube", np.array(position), np.array([0, 0, 0, 1.0]), np.array([1, 4, 4.0]), movable=movable
    )
    return server.world.actors["Crate_7"]


@pytest.fixture
def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_it_meets_the_contract_and_leaves_the_level_as_it_was(dialect, serve, connect):
    server = serve(dialect)
    backend = connect(server)
    assert [finding for finding in examine(backend) if not finding.passed] == []
    backend.close()
    assert (server.misuses, list(server.world.actors), server.paused) == ([], ["Ground"], False)


@pytest.mark.parametrize(
    ("scenario", "dialect"), [("orbit", "airsim-1.8.1"), ("traverse", "colosseum"), ("land", "cosys-3.3")]
)
def test_the_expert_flies_the_stock_drone(scenario, dialect, serve, connect):
    server = serve(dialect, size=(128, 128))
    server.world.hull = STOCK
    episode = make_episode(load_scenario(scenario), 0, "val", vehicle=load_vehicle("airsim"))
    flown = rollout(episode, load_agent("expert"), connect(server))
    flight = flown.flight
    assert len(flown.views) > len(flight.time) / 3  # for the video, though the expert itself asks for none
    assert judge(flight, episode.task).cause is None
    assert np.ptp(np.diff(flight.time)) > 0.001  # the real step lengths are what is logged
    assert server.misuses == []


@pytest.mark.heavy
def test_a_run_on_two_simulators_uses_and_clears_both(serve, tmp_path):
    first, second = serve(size=(128, 128)), serve("cosys-3.3", size=(128, 128))
    backend = f"{first.url},127.0.0.1:{second.port}"
    words = ["--scenario", "orbit", "--split", "val", "--episodes", 4, "--workers", 2, "--video", "none"]
    assert command("run", "--agent", "hover", "--backend", backend, *words, "--out", tmp_path / "run") == 0
    assert json.loads((tmp_path / "run" / "summary.json").read_text())["failed"] == 4
    for server in (first, second):
        assert any(method == "moveByVelocity" for method, _ in server.requests)
        assert (server.misuses, list(server.world.actors)) == ([], ["Ground"])


def test_an_environment_sees_the_simulators_pictures_of_the_same_episode(serve, cleanup):
    server = serve(size=(96, 96))
    options = {"image_size": 96, "depth": True}
    env = cleanup(gymnasium.make("flyproof/Follow-v0", backend=server.url, **options))
    twin = cleanup(gymnasium.make("flyproof/Follow-v0", vehicle="airsim", **options))
    for each in (env, twin):
        each.reset(seed=0)
    theirs, ours = ([each.step(np.zeros(4))[0] for _ in range(10)][-1] for each in (env, twin))
    below = np.s_[40:]  # there is no roof
    assert np.mean(np.abs(theirs["depth"][below] / ours["depth"][below] - 1) < 0.03) > 0.93
    assert np.corrcoef(theirs["image"][below].ravel(), ours["image"][below].ravel())[0, 1] > 0.6  # flat swatches


def test_the_boost_quickens_it_and_the_gimbal_stays_level(serve, connect):
    speeds = []
    for options in ("boost: 0", ""):
        backend = begin(connect(serve(), options))
        for _ in range(5):
            backend.advance(np.array([0, 1.0, 0]), 0.0, CALM, 0.1)
        speeds.append(backend.state().velocity[1])
    assert speeds == approx([0.35, 0.77], abs=0.05)
    assert abs(rotation_matrix(backend.state().quaternion)[1, 2]) > 0.1
    wall = np.abs(backend.capture(0.0, 64, 64).depth - 2.4) < 0.01
    assert np.array_equal(wall[12], wall[52])  # its edges are upright


def test_steps_keep_their_length_at_another_clock_speed(serve, connect):
    assert step_length(connect(serve(ClockSpeed=4)))[0]


def test_wind_is_sent_in_ned_and_stilled_by_a_reset(serve, connect):
    server = serve()
    backend = begin(connect(server))
    backend.advance(CALM, 0.0, np.array([1.0, 2, 3]), 0.1)
    assert server.world.wind == approx([1, -2, -3])
    begin(backend)
    assert not server.world.wind.any()


def test_pictures_are_shrunk_and_cropped_but_never_enlarged():
    depth = np.repeat(np.arange(8, dtype=np.float32), 8).reshape(8, 8)
    frame = Frame(np.dstack([depth * 10] * 3).astype(np.uint8), depth, None)
    assert fitted(frame, 4, 2).rgb[:, 0, 0].tolist() == [25, 45]
    assert fitted(frame, 8, 4).depth[:, 0].tolist() == [2, 3, 4, 5]
    with pytest.raises(InputError, match="--width 16 --height 16"):
        fitted(frame, 16, 16)


def test_endless_empty_images_and_a_hung_call_are_the_simulators_fault(serve, connect):
    server = serve()
    backend = begin(connect(server))
    assert np.isinf(backend.capture(0.0, 64, 64).depth[0, 0])
    server.empty_every = 1
    with pytest.raises(BackendError, match="5 empty images"):
        backend.capture(0.0, 64, 64)
    server.hangs_on, backend._client.connection.timeout = "simGetImages", 0.2
    with pytest.raises(BackendError, match=r"simGetImages: no answer within 0\.2 s"):
        backend.capture(0.0, 64, 64)


def test_a_stopped_clock_is_the_simulators_fault(serve, connect):
    server = serve()
    backend = begin(connect(server))
    server.simContinueForTime = lambda seconds: None
    backend._options = backend._options.model_copy(update={"timeout": 0.1})
    with pytest.raises(BackendError, match="has stopped"):
        backend.advance(CALM, 0.0, CALM, 0.1)


@pytest.mark.parametrize("noticed", [True, False])
def test_the_next_reset_reconnects_and_clears_what_was_left(serve, connect, noticed):
    server = serve()
    backend = begin(connect(server))
    left = set(server.world.actors) - {"Ground"}
    server.drop()
    if noticed:
        with pytest.raises(BackendError, match="failed in"):
            backend.advance(CALM, 0.0, CALM, 0.1)
    assert first_contact(begin(backend), (1, 0, 0)) == {0}
    assert left
    assert not left & server.world.actors.keys()


def test_what_airsim_cannot_do_is_refused(serve, connect):
    server = serve()
    backend = connect(server, "meshes: {box: Crate}")
    with pytest.raises(InputError, match=r"no asset 'Crate'.*meshes\.box"):
        begin(backend)
    assert server.misuses == []
    with pytest.raises(InputError, match="cannot apply: payload"):
        backend.reset(WALL, Vehicle(), Pose(0, 0, 2, 0), 0.1)
    with pytest.raises(InputError, match="cannot apply: mass"):
        backend.reset(WALL, load_vehicle("palm"), Pose(0, 0, 2, 0), 0.0)
    with pytest.raises(BackendError, match="SimMode is Car"):
        connect(serve(SimMode="Car"))


def test_a_vehicle_that_stands_taller_than_stated_is_refused_not_failed(serve, connect):
    backend = connect(serve())
    backend.reset(scene_of([block((0, 0, 0), (2, 2, 0.5))]), Vehicle(height=0.02), Pose(0, 0, 1, 0), 0.0)
    with pytest.raises(InputError, match=r"height: 0\.24"):
        first_contact(backend, (0, 0, -0.5))


def test_a_simulator_on_another_disk_needs_the_swatches_copied(serve, connect, tmp_path):
    server = serve()
    server.disk = tmp_path / "far"
    backend = connect(server)
    with pytest.raises(InputError, match="colours would be wrong"):
        begin(backend)
    backend.close()
    assert command("airsim-settings", server.disk, "--port", 5) == 0
    backend = begin(connect(server, f"swatches: {server.disk / 'swatches'}"))
    assert dominant_channel(backend.capture(0.0, 64, 64).rgb[32, 32]) == 1

    written = (server.disk / "settings.json").read_text()
    assert json.loads(written)["LocalHostIp"] == "127.0.0.1"
    assert command("airsim-settings", server.disk, "--port", 6) == 2
    assert (server.disk / "settings.json").read_text() == written


def test_an_actor_of_the_users_level_plays_its_object_and_is_put_back(serve, connect):
    server = serve()
    crate = add_crate(server, [50, 50, -1.68])
    floor = scene_of([WALL.parts, block((0, 0, 0), (9, 9, 0.5))])
    scene = replace(floor, objects=(floor.objects[0], replace(floor.objects[1], kind="floor")))
    backend = begin(connect(server, LEVEL), scene)
    assert list(server.world.actors) == ["Ground", "Crate_7"]
    assert crate.position == approx([13, 20, -1.68])
    assert first_contact(backend, (1, 0, 0)) == {0}
    assert first_contact(begin(backend, scene), (0, 0, -1)) == {UNLISTED}
    assert backend.state().position[2] == approx(0.12, abs=0.01)
    backend.close()
    assert crate.position == approx([50, 50, -1.68])

    backend = begin(connect(server, LEVEL.replace("Crate_7", "Crate_7, block 1: Ground")), scene)
    assert first_contact(backend, (0, 0, -1)) == {1}
    assert server.world.actors["Ground"].position[:2] == approx([0, 0])


def test_an_actor_follows_its_movers_track(serve, connect):
    server = serve()
    crate = add_crate(server, [50, 50, -1.68])
    backend = begin(connect(server, LEVEL), scene_of([block((0, 0, 2), (0.5, 2, 2))], [(0, 5, 0, 0), (1, 5, 1, 1)]))
    seconds = sum(backend.advance(CALM, 0.0, CALM, 0.1) for _ in range(5))
    assert crate.position == approx([15, 20 - seconds, -1.68])
    assert crate.quaternion[2] == approx(-np.sin(seconds / 2))


def test_an_actor_that_is_missing_or_fixed_elsewhere_is_refused(serve, connect):
    server = serve()
    backend = connect(server, LEVEL)
    with pytest.raises(InputError, match="Unknown AirSim actor 'Crate_7'"):
        begin(backend)
    crate = add_crate(server, [15, 20, -1.68], movable=False)
    with pytest.raises(InputError, match=r"belongs at \(3.00, 0.00\), but it stands at \(5.00, -?0.00\)"):
        begin(backend)
    crate.position[0] = 13.01
    server.world.changed()
    assert first_contact(begin(backend), (1, 0, 0)) == {0}


def test_each_worker_gets_its_own_address(serve, cleanup):
    first, second = serve(), serve("colosseum")
    choice = choose_backend(f"{first.url},localhost:{second.port}")
    cleanup(choice.make(1))
    assert (bool(first.requests), bool(second.requests)) == (False, True)
    assert choice.options.behaviour() == choose_backend("airsim").options.behaviour()
    with pytest.raises(InputError, match="3 workers"):
        choice.check_workers(3)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("airsim://", "HOST:PORT"),
        ("airsim://host:port", "Port"),
        ("airsim://host:70000", "range"),
        ("airsim://localhost:5,127.0.0.1:5", "twice"),
        ("bullet://host:5", "takes no address"),
        ("arsim", "Did you mean 'airsim'"),
        ("nowhere.yaml", "nowhere.yaml"),
    ],
)
def test_a_bad_choice_is_refused_before_anything_is_contacted(spec, reason):
    with pytest.raises(InputError, match=reason):
        choose_backend(spec)


def test_an_absent_simulator_says_what_to_start(closed_port, capsys, tmp_path):
    assert command("doctor", "--backend", f"airsim://127.0.0.1:{closed_port}") == 1
    assert "Start AirSim 1.8, Colosseum or Cosys-AirSim" in capsys.readouterr().out
    words = ["--agent", "hover", "--scenario", "orbit", "--workers", 0, "--out", tmp_path / "run"]
    assert command("run", "--backend", f"airsim://127.0.0.1:{closed_port}", *words) in (2, 4)
    assert "Start AirSim" in "".join(capsys.readouterr())
    assert not list(tmp_path.glob("run/episodes/*/trajectory.csv"))


@pytest.mark.parametrize(
    ("greeting", "reason"), [(b"", "no answer within 2 s"), (b"HTTP/1.1 400\r\n", "not msgpack-RPC")]
)
def test_something_else_on_the_port_is_no_simulator(cleanup, greeting, reason):
    listener = cleanup(socket.create_server(("127.0.0.1", 0)))
    answering = threading.Thread(target=lambda: cleanup(listener.accept()[0]).sendall(greeting))
    answering.start()
    with pytest.raises(BackendError, match=f"No usable AirSim.*{reason}"):
        make_backend(f"airsim://127.0.0.1:{listener.getsockname()[1]}")
    answering.join()


@pytest.mark.heavy
@pytest.mark.skipif("COSYS_PYTHON" not in os.environ, reason="set COSYS_PYTHON to a Python that has cosysairsim")
def test_the_official_cosys_client_drives_the_stand_in(serve):
    server = serve("cosys-3.3")
    script = Path(__file__).with_name("cosys_pilot.py")
    done = subprocess.run(
        [os.environ["COSYS_PYTHON"], script, str(server.port)], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen == {"size": [64, 64], "depth": approx(4.04, abs=0.02), "hit": "wall", "north": approx(4.38, abs=0.05)}
    assert server.misuses == []


def test_a_run_with_a_task_that_it_cannot_show_is_refused_before_any_flight(serve, tmp_path, capsys):
    suite = tmp_path / "suite.yaml"
    suite.write_text("entries: [{scenario: rotate, count: 1}, {scenario: scan, count: 1}]")
    backend = f"airsim://127.0.0.1:{serve('airsim-1.8.1').port}"
    assert (
        command(
            "run",
            "--agent",
            "expert",
            "--suite",
            suite,
            "--backend",
            backend,
            "--workers",
            0,
            "--out",
            tmp_path / "run",
        )
        == 2
    )
    assert "Scenario 'scan' cannot be done without reading labels" in capsys.readouterr().err
    assert not list(tmp_path.glob("run/episodes/*"))


def test_doctor_measures_the_hull_and_looks_inside_an_episode(serve, tmp_path, capsys):
    server = serve(size=(128, 128))
    server.world.hull = STOCK
    assert command("doctor", "--backend", server.url, "--out", tmp_path) == 0
    assert "0.49 m ahead, 0.68 m diagonally" in capsys.readouterr().out
    assert np.median(Image.open(tmp_path / "episode.png")) > 60


@pytest.mark.parametrize(("shape", "vehicle"), [(STOCK, "default"), (BALL, "airsim")], ids=["larger", "smaller"])
def test_a_hull_of_another_size_than_stated_fails(serve, connect, shape, vehicle):
    server = serve()
    server.world.hull = shape
    passed, detail = hull(connect(server), load_vehicle(vehicle))
    assert not passed and "Give --vehicle a file with radius" in detail


def test_a_closed_roof_would_fail_the_lighting_check(serve, connect, monkeypatch):
    monkeypatch.setattr("flyproof.envs.backends.airsim.simplify.UNSPAWNED", ())
    assert not first_view(connect(serve(size=(128, 128))), load_vehicle("airsim"))[0].passed


def test_the_roof_is_not_spawned_but_is_still_hit(serve, connect):
    episode = make_episode(load_scenario("rotate"), 0, "val")
    backend = connect(serve())
    backend.reset(episode.scene, episode.vehicle, episode.start._replace(z=episode.scene.size[2] - 1), 0.0)
    assert [episode.scene.objects[index].kind for index in first_contact(backend, (0, 0, 1))] == ["ceiling"]


def test_a_collision_beyond_the_stated_radius_is_refused_not_failed(serve, connect):
    server = serve()
    server.world.hull = STOCK
    with pytest.raises(InputError, match="Give --vehicle airsim"):
        first_contact(begin(connect(server)), (1, 0, 0))


def test_a_run_flies_the_airsim_vehicle_unless_told_otherwise(closed_port):
    arguments = {"agent": "hover", "scenario": "land", "episodes": 1, "backend": f"airsim://127.0.0.1:{closed_port}"}
    assert plan_run(make_arguments(**arguments)).vehicle.name == "airsim"
    assert plan_run(make_arguments(**arguments, vehicle="default")).vehicle.name == "default"


def test_following_a_worker_takes_few_calls(serve, connect):
    server = serve(size=(128, 128))
    episode = make_episode(load_scenario("follow"), 0, "val", vehicle=load_vehicle("airsim"))
    flight = rollout(episode, load_agent("expert"), connect(server)).flight
    assert judge(flight, episode.task, episode.scene, episode.vehicle).cause is None
    calls = Counter(method for method, _ in server.requests)
    assert calls["simSpawnObject"] < 260 and calls["simSetObjectPose"] < 8400


def test_a_mover_out_of_view_is_left_alone_until_it_could_be_seen_or_hit(serve, connect):
    server = serve()
    backend = begin(connect(server), scene_of([block((0, 0, 2), (0.2, 0.2, 2))], [(0, -9, 0, 0), (9, 0, 0, 0)]))
    server.requests.clear()
    seconds = sum(backend.advance(CALM, 0.0, CALM, 0.1) for _ in range(20))
    backend.capture(0.0, 64, 64)
    assert not any(method == "simSetObjectPose" for method, _ in server.requests)
    behind = backend.look(FixedCamera(position=(0, 0, 0), yaw_deg=180), 0.0, 64, 64)
    assert behind.depth[32, 32] == approx(8.8 - seconds, abs=0.02)
    assert first_contact(backend, (-0.5, 0, 0)) == {0}


def test_an_instruction_changes_in_flight_and_a_ground_start_is_refused_by_name(serve, connect):
    class Listener(Agent):
        card = AgentCard(image_size=None)
        heard = ()

        def act(self, observation):
            self.heard += (observation.instruction,)
            return Stop()

    backend, agent = connect(serve(size=(128, 128))), Listener()
    episode = make_episode(load_scenario("rotate"), 0, "val")
    rollout(replace(episode, changes=(InstructionChange(1.0, "Wait"),)), agent, backend)
    assert agent.heard == (episode.instruction, "Wait")
    grounded = replace(episode, start=episode.start._replace(z=episode.vehicle.height / 2))
    with pytest.raises(InputError, match=r"'rotate' starts on 'floor'.*no ground starts"):
        rollout(grounded, agent, backend)
