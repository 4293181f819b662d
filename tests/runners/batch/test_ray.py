import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from flyproof.runners import evaluate
from flyproof.scenarios.library import SCENARIO_FOLDER

pytest.importorskip("ray")


@pytest.fixture
def cluster(stage):
    """A cluster that talks to nothing but 127.0.0.1, and the environment for its clients."""
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # a short path, since it holds sockets
        # Without this file the head asks the clouds' metadata services where it is, even with usage stats off.
        (Path(home) / "ray_bootstrap_config.yaml").write_text("max_workers: 0")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",  # or it posts one report to say that they are off
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or it finds its address by routing towards a public one
            "RAY_raylet_start_wait_time_s": "60",
            "RAY_worker_register_timeout_seconds": "300",
            "TROUBLE": "3=wait",
            "TROUBLED_SCENARIO": "mine",
        }
        command = [sys.executable, Path(__file__).with_name("loopback_cluster.py")]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment, cwd=home
        ) as process:
            address = process.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield process, address, environment


@pytest.mark.heavy
def test_a_search_on_ray_gives_the_files_of_one_process(cluster, stand_in, contents, tmp_path):
    _, address, environment = cluster
    words = ["falsify", "--agent", stand_in("Quitter"), "--scenario", "forward", "--budget", "8", "--video", "none"]
    for name, engine in (("ray", ["--ray", address]), ("inline", ["--workers", "0"])):
        command = [sys.executable, "-c", "from flyproof.cli.main import main; main()", *words, *engine]
        subprocess.run([*command, "--out", tmp_path / name], env=environment, check=True, timeout=600)
    assert any((tmp_path / "ray" / "cases").glob("*.pin"))
    assert contents(tmp_path / "ray") == contents(tmp_path / "inline")


@pytest.mark.heavy
def test_ray_gives_the_pools_files_even_when_a_node_dies(
    cluster, launch, stand_in, stage, until, alive, contents, tmp_path, monkeypatch
):
    process, address, environment = cluster
    # The nodes work in another folder, so these relative paths mean nothing to them.
    monkeypatch.chdir(tmp_path)
    shutil.copy(SCENARIO_FOLDER / "orbit.yaml", "mine.yaml")
    words = ["--agent", stand_in("Troubled"), "--scenario", "mine.yaml", "--episodes", 8, "--video", "none"]
    evaluate(stand_in("Troubled"), "mine.yaml", episodes=8, video="none", workers=2, out="pool")

    run = launch(*words, "--ray", address, "--out", "wounded", env=environment)
    until(lambda: run.poll() is not None or ((stage / "waiting").exists() and (stage / "waiting").read_text()))
    assert run.poll() is None, run.stderr.read()
    worker = int((stage / "waiting").read_text())
    print(worker, file=process.stdin, flush=True)
    assert process.stdout.readline() == "killed\n"
    assert run.wait(400) == 0, run.stderr.read()
    assert not alive(worker)
    assert contents(tmp_path / "wounded") == contents(tmp_path / "pool")

    run = launch(*words, "--episodes", 1, "--video", "all", "--ray", address, "--out", "filmed", env=environment)
    assert run.wait(400) == 0, run.stderr.read()
    assert (tmp_path / "filmed/episodes/mine-0000/video.mp4").read_bytes()[4:8] == b"ftyp"


@pytest.mark.heavy
def test_a_ray_worker_gets_its_share_of_a_gpu_and_flies_batches(cluster, launch, stage, contents, tmp_path):
    _, address, environment = cluster
    agent = f"{Path(__file__).with_name('batch_stand_ins.py')}:Wanderer"
    words = ["--agent", agent, "--scenario", "forward", "--episodes", 5, "--video", "none", "--out", tmp_path / "ray"]
    run = launch(*words, "--ray", address, "--gpus", 0.5, "--batch", 3, env=environment)
    assert run.wait(400) == 0, run.stderr.read()
    log = (stage / "log").read_text().splitlines()
    assert [line for line in log if line.startswith("gpu")] == ["gpu 0"] and "batch 3" in log
    alone = evaluate(agent, "forward", episodes=5, video="none", workers=0, out=tmp_path / "alone")
    assert contents(tmp_path / "ray") == contents(alone.path)


@pytest.mark.parametrize(("gpus", "workers"), [(0.1, 8 + 10), (0.25, 8 + 4), (0.6, 2 + 1), (1, 2 + 1), (2, 1), (3, 1)])
def test_there_is_a_worker_for_each_share_of_a_gpu(monkeypatch, caplog, gpus, workers):
    """Against a stand-in."""
    from flyproof.runners.batch.cluster import connect

    nodes = [{"CPU": 8.0, "GPU": 2.0}, {"CPU": 16.0, "GPU": 1.0}, {"CPU": 64.0}]
    joined = SimpleNamespace(
        is_initialized=lambda: True,
        cluster_resources=lambda: {"CPU": 88, "GPU": 3},
        available_resources=lambda: {"CPU": 88, "GPU": 2},
        nodes=lambda: [{"Alive": alive, "Resources": node} for node in nodes for alive in (True, False)],
    )
    monkeypatch.setattr("flyproof.runners.batch.cluster.ray", joined)
    with connect("auto", gpus) as room:
        assert (room, "waiting" in caplog.text) == (workers, gpus == 3)


def test_an_address_with_no_cluster_is_bad_input(flyproof):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unused.getsockname()[1]}"
        for address, message in ((closed, "No Ray cluster answers"), ("local", "auto or HOST:PORT")):
            done = flyproof("run", "--agent", "hover", "--scenario", "orbit", "--ray", address)
            assert (done.code, message in done.err) == (2, True)


@pytest.mark.parametrize(("cores", "free", "waits"), [(0, 0, True), (8, 0, True), (8, 1, False)])
def test_a_wait_for_a_core_is_announced(monkeypatch, caplog, cores, free, waits):
    """Against a stand-in. Ray leaves a resource out when there is none of it."""
    from flyproof.runners.batch.cluster import connect

    joined = SimpleNamespace(
        is_initialized=lambda: True,
        cluster_resources=lambda: {"CPU": cores} if cores else {},
        available_resources=lambda: {"CPU": free} if free else {},
    )
    monkeypatch.setattr("flyproof.runners.batch.cluster.ray", joined)
    with connect("auto") as workers:
        assert (workers, "none free" in caplog.text) == (max(cores, 1), waits)
