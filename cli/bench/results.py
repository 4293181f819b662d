"""Run every measurement, and print them."""

import os
import platform
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from llvmlite.binding import get_host_cpu_name
from rich.table import Table
from threadpoolctl import threadpool_limits

from flyproof.cli.bench.batching import CALL, BatchSpeed
from flyproof.cli.bench.camera import POSES, SIZES, CameraSpeed, Scaling, beside_tiny_renderer, scaling
from flyproof.cli.bench.environment import IMAGE_SIZE, PyFlytSpeed, StepSpeed, beside_pyflyt, step_speed
from flyproof.cli.bench.meshes import MeshSpeed, as_meshes, beside_libraries
from flyproof.cli.bench.scenes import poses, warehouse
from flyproof.cli.terminal import plain_console
from flyproof.core.errors import InputError
from flyproof.core.escaping import one_line
from flyproof.envs.backends.bullet.engine import pybullet
from flyproof.scenarios.sites.fixed import load_site


@dataclass(frozen=True)
class Results:
    """All times are CPU time on one core."""

    machine: str
    tiny_renderer_has_numpy: bool  # without, PyBullet spends much of its time turning pixels into tuples
    camera: list[CameraSpeed]
    scaling: list[Scaling]
    meshes: list[MeshSpeed]
    step: StepSpeed
    pyflyt: PyFlytSpeed | None


def measure(scenario: str, rounds: int, pyflyt_python: str | None, site: Path | None = None) -> Results:
    """What bad input can spoil comes first."""
    with threadpool_limits(1):  # idle BLAS threads spin, and their time would count
        building = None if site is None else load_site(site).scene
        if building and not building.meshes:
            raise InputError(f"{site} has no meshes to time.")
        step = step_speed(scenario, rounds)
        pyflyt = None if pyflyt_python is None else beside_pyflyt(pyflyt_python, step)
        hall, textured = warehouse(), warehouse("any")
        camera = [*beside_tiny_renderer("hall", hall, rounds), *beside_tiny_renderer("textured", textured, rounds)]
        growth = scaling(hall, rounds)
        meshes = beside_libraries(building or as_meshes(textured), poses(building or textured, POSES), rounds)
    machine = (
        f"{platform.system()} {platform.machine()} ({get_host_cpu_name()}, {os.cpu_count()} CPUs), "
        f"Python {platform.python_version()}, numba {version('numba')}"
    )
    return Results(machine, bool(pybullet.isNumpyEnabled()), camera, growth, meshes, step, pyflyt)


def print_results(results: Results) -> None:
    console, step = plain_console(), results.step
    console.print(f"CPU time on one core of {results.machine}\n")

    camera = _table("Camera", "Flyproof, ms", "TinyRenderer, ms", "Times as fast", "Depths agree")
    for row in results.camera:
        times = f"{row.flyproof_ms:.2f}", f"{row.tiny_renderer_ms:.1f}"
        camera.add_row(f"{row.scene}, {row.size} px", *times, f"{row.ratio:.0f}", f"{row.depth_agreement:.0%}")
    console.print(camera)
    if not results.tiny_renderer_has_numpy:
        console.print("This PyBullet was built without numpy, which slows TinyRenderer and flatters the ratio.")

    growth = _table("Scene", "Parts", f"{SIZES[0]} px frame, ms", "Growth")
    for scene in results.scaling:
        growth.add_row(scene.scene, f"{scene.parts:,}", f"{scene.frame_ms:.2f}", f"{scene.growth:.1f}")
    console.print()
    console.print(growth)

    meshes = _table("Meshes", "Triangles", f"{SIZES[-1]} px frame, ms", "Depths agree")
    for each in results.meshes:
        meshes.add_row(each.drawn_by, f"{each.triangles:,}", f"{each.frame_ms:.2f}", f"{each.depth_agreement:.1%}")
    console.print()
    console.print(meshes)

    flights = _table(f"{one_line(step.scenario)} at {IMAGE_SIZE} px", "Times real time", "Step, ms", "Reset, ms")
    flights.add_row("Flyproof", f"{step.real_time_factor:.0f}", f"{step.step_ms:.2f}", f"{step.reset_ms:.0f}")
    if results.pyflyt:
        flights.add_row("PyFlyt", f"{results.pyflyt.real_time_factor:.1f}")
        flights.add_row("Times as fast", f"{results.pyflyt.ratio:.0f}")
    console.print()
    console.print(flights)


def print_batch_speed(speed: BatchSpeed) -> None:
    console = plain_console()
    console.print(f"Wall-clock time with one worker, and a policy that takes {1000 * CALL:.0f} ms a call\n")
    table = _table(one_line(speed.scenario), "Episodes flown", "Episodes a minute")
    table.add_row("--batch 1", f"{speed.episodes_alone}", f"{speed.per_minute_alone:.1f}")
    table.add_row(f"--batch {speed.batch}", f"{speed.episodes}", f"{speed.per_minute:.1f}")
    table.add_row("Times as fast", "", f"{speed.ratio:.1f}")
    console.print(table)
    console.print(f"The episodes that both flew have {'the same' if speed.same_flights else 'DIFFERENT'} files.")


def _table(title: str, *headings: str) -> Table:
    table = Table(title, box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right")
    return table
