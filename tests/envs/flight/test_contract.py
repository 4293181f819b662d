"""The back-end contract: PyBullet meets it, and each check catches the fault that it is for."""

from dataclasses import replace

import numpy as np
import pytest

from flyproof.cli.main import main
from flyproof.envs.contract import CHECKS
from flyproof.envs.feature_checks import FEATURE_CHECKS


def test_doctor_passes_the_embedded_simulator(capsys):
    with pytest.raises(SystemExit) as leaving:
        main(["doctor"])
    printed = capsys.readouterr().out
    assert (leaving.value.code, printed.count("  ok  ")) == (0, len([*CHECKS, "hull", *FEATURE_CHECKS, "lighting"])), (
        printed
    )


def frames(change):
    return "capture", lambda real: lambda *args: change(real(*args))


def first_frame_for_ever(real):
    kept = []
    return lambda *args: kept.append(real(*args)) or kept[0]


def latched(real):
    touched = set()
    return lambda: touched.update(real()) or frozenset(touched)


def touchdown_only(real):
    seen = []
    return lambda: seen.append(real()) or (frozenset() if any(seen[:-1]) else seen[-1])


def scenes(change):
    return "reset", lambda real: lambda scene, *rest: real(change(scene), *rest)


def swollen(scene):
    parts = scene.parts.copy()
    parts["half_size"][1:] *= 1.3
    return replace(scene, parts=parts)


FAULTS = [
    ("start pose", "reset", lambda real: lambda s, v, start, p: real(s, v, start._replace(yaw=-start.yaw), p)),
    ("axes", "advance", lambda real: lambda velocity, *rest: real(velocity * [1, -1, 1], *rest)),
    ("yaw", "advance", lambda real: lambda velocity, rate, *rest: real(velocity, np.radians(rate), *rest)),
    ("step length", "advance", lambda real: lambda *args: real(*args[:3], 0.8 * args[3])),
    ("axes", "advance", lambda real: lambda *args: real(*args[:3], 0.8 * args[3]) and args[3]),
    ("colour order", *frames(lambda frame: replace(frame, rgb=frame.rgb[..., ::-1]))),
    ("colour order", *frames(lambda frame: replace(frame, rgb=frame.rgb[:, ::-1]))),
    ("colour order", "capture", lambda real: lambda tilt, width, height: real(tilt, height, width)),
    ("depth", *frames(lambda frame: replace(frame, depth=frame.depth * np.hypot(1, np.linspace(-1, 1, 64))))),
    ("depth", "capture", lambda real: lambda tilt, *size: real(-tilt, *size)),
    ("shapes", *scenes(swollen)),
    ("fresh frames", "capture", first_frame_for_ever),
    (
        "movers",
        *scenes(lambda scene: replace(scene, movers=tuple(replace(m, track=m.track[:1]) for m in scene.movers))),
    ),
    ("collision", "contacts", latched),
    ("collision", "contacts", lambda real: frozenset),
    ("landing", "contacts", touchdown_only),
]


@pytest.mark.parametrize(("check", "method", "spoil"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_fails_its_check(bullet, monkeypatch, check, method, spoil):
    monkeypatch.setattr(bullet, method, spoil(getattr(bullet, method)))
    assert not CHECKS[check](bullet)[0]
