import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from flyproof.agents import Agent, AgentCard, Steps, Stop, Velocities
from flyproof.agents.baselines import Expert
from flyproof.agents.registry import load_agent
from flyproof.cli.main import main
from flyproof.core.frames import turned
from flyproof.envs.backends import make_backend
from flyproof.runners.doctor.examination import examine, known_scenarios
from flyproof.runners.doctor.probe import AgentProbe
from flyproof.scenarios.scenario import load_scenario

GOALS = {
    "turn left": (0, 0, 0, math.pi / 2),
    "turn right": (0, 0, 0, -math.pi / 2),
    "forward": (2, 0, 0, 0),
    "back": (-2, 0, 0, 0),
    "left": (0, 2, 0, 0),
    "right": (0, -2, 0, 0),
    "up": (0, 0, 1, 0),
    "down": (0, 0, -1, 0),
}
FACTORS = {
    "flipped y": (1, -1, 1, 1),
    "flipped yaw": (1, 1, 1, -1),
    "flipped z": (1, 1, -1, 1),
    "NED": (1, -1, -1, -1),
    "centimetres": (100, 100, 100, 1),
    "degrees": (1, 1, 1, 180 / math.pi),
    "lengths too small": (0.01, 0.01, 0.01, 1),
}


class Obedient(Agent):
    """Does the four motions and their opposites, a little faster in bright light. `spoil` miswires its answer."""

    def __init__(self, style, spoil=lambda rows, here: rows, speed=0.9, period=0.2, **card):
        self.style, self.spoil, self.speed, self.period = style, spoil, speed, period
        self.card = AgentCard(**{"image_size": (32, 32), "rate": 5} | card)

    def reset(self, seed):
        self.counted = np.zeros(4)

    def act(self, observation):
        words, odometry = observation.instruction.lower(), observation.odometry
        goal = np.array(next((goal for name, goal in GOALS.items() if name in words), (0, 0, 0, 0)))
        here = np.array([*odometry.position, odometry.yaw])
        left = goal - (self.counted if self.style == "counting" else here)
        if np.linalg.norm(left) < 0.1:
            return Stop()
        rate = left * min(1.5, (self.speed + observation.image[:, :16].mean() / 2550) / np.linalg.norm(left))
        self.counted += 0.2 * rate
        rate = np.array([*turned(rate, -odometry.yaw), rate[3]])
        if self.style == "velocity":
            return Velocities(self.spoil(rate[None], here), self.period)
        rows = np.tile(0.2 * rate, (4 if self.style == "chunk" else 1, 1))
        return Steps(self.spoil(rows, self.counted - rows[0] if self.style == "counting" else here), self.period)


@pytest.fixture(scope="module")
def backend():
    with closing(make_backend("bullet")) as backend:
        yield backend


@pytest.fixture
def diagnose(backend):
    """The beginnings of an agent's faults, and of its warnings."""

    def run(agent, scenario=None):
        patient = AgentProbe(agent, backend, 60.0)
        findings = list(examine(patient, [load_scenario(scenario)] if scenario else known_scenarios(patient)))
        print(*findings, sep="\n")
        return [[each.detail.partition(":")[0] for each in findings if each.mark == mark] for mark in ("FAIL", "warn")]

    return run


def heavy_but(quick, *rest):
    return [quick, *(pytest.param(each, marks=pytest.mark.heavy) for each in rest)]


@pytest.mark.parametrize(
    "options",
    [
        {"style": "velocity", "speed": 0.2},
        *heavy_but(
            {"style": "chunk", "latency": 0.4, "executor": "blocking"},
            {"style": "velocity", "speed": 1.9},
            {"style": "step"},
            {"style": "counting"},
            {"style": "chunk", "latency": 0.3},
            {"style": "chunk", "latency": 0.1, "executor": "fastdreamer"},
            {"style": "step", "latency": 2.0, "executor": "blocking"},
        ),
    ],
    ids=str,
)
def test_a_policy_that_is_wired_right_raises_no_alarm(diagnose, options):
    assert diagnose(Obedient(**options)) == [[], []]


@pytest.mark.parametrize("style", heavy_but("velocity", "step", "chunk", "counting"))
@pytest.mark.parametrize("fault", FACTORS)
def test_a_wrong_sign_or_unit_is_named_and_nothing_else(diagnose, fault, style):
    (found,), _ = diagnose(Obedient(style, lambda rows, here: rows * FACTORS[fault]))
    assert found == fault or found.startswith(f"{fault} read as")


def test_one_axis_alone_is_no_evidence(diagnose):
    assert diagnose(Obedient("velocity", lambda rows, here: rows * [0, -1, 0, 0]))[0] == []


@pytest.mark.parametrize(("sign", "faults"), [(1, []), (-1, ["flipped yaw"])])
def test_a_policy_that_knows_four_words_and_no_distances_can_be_examined(diagnose, sign, faults):
    class Curt(Agent):
        def act(self, observation):
            words = observation.instruction.lower()
            rate = np.eye(4)[3 if "turn" in words else 2 if "up" in words else int("left" in words)]
            return Stop() if observation.time > 2 else Velocities(0.3 * rate[None] * [1, 1, 1, sign])

    assert diagnose(Curt())[0] == faults


def test_swapped_axes_are_named(diagnose):
    assert diagnose(Obedient("velocity", lambda rows, here: rows[:, [1, 0, 2, 3]]))[0] == ["swapped axes"]


@pytest.mark.parametrize("style", ["counting", *heavy_but("chunk", "step")])
def test_absolute_positions_read_as_deltas_are_named(diagnose, style):
    agent = Obedient(style, lambda rows, here: here + rows.cumsum(axis=0))
    assert diagnose(agent)[0] == ["absolute positions read as deltas"]


@pytest.mark.parametrize("period", heavy_but(1.0, 0.2))
def test_a_goal_read_as_a_delta_is_named(diagnose, period):
    class GivesItsGoal(Obedient):
        def act(self, observation):
            words = observation.instruction.lower()
            return Steps(np.array([next((goal for name, goal in GOALS.items() if name in words), [0] * 4)]), period)

    assert diagnose(GivesItsGoal("step"))[0] == ["absolute positions read as deltas"]


def test_deltas_read_as_absolute_positions_are_named(diagnose):
    assert diagnose(Obedient("step", lambda rows, here: rows - here))[0] == ["deltas read as absolute positions"]


def test_a_wrong_rate_is_named(diagnose):
    assert diagnose(Obedient("step", period=0.1))[0] == ["wrong rate"]
    assert diagnose(Obedient("counting", lambda rows, here: rows / 2))[0] == ["wrong rate or scale"]


@pytest.mark.parametrize(
    ("blank", "what"), [({"image": np.zeros((32, 32, 3))}, "image"), ({"instruction": "left"}, "words")]
)
@pytest.mark.parametrize("noise", [0.0, 0.002])
def test_an_ignored_input_is_named_even_under_noise(diagnose, blank, what, noise):
    rng = np.random.default_rng(0)

    class Heedless(Obedient):
        def act(self, observation):
            return super().act(replace(observation, **blank))

    faults, warnings = diagnose(Heedless("velocity", lambda rows, here: rows + rng.normal(0, noise, 4)))
    assert faults == [] and [each for each in warnings if "ignores" in each] == [f"it ignores the {what}"]


@pytest.mark.parametrize("name", heavy_but("random", "expert", "hover", "diffwam"))
def test_no_shipped_agent_has_a_wiring_fault(diagnose, name):
    assert diagnose(load_agent(name))[0] == []


@pytest.mark.parametrize("fault", heavy_but("flipped y", "flipped yaw", "centimetres", "degrees", None))
def test_a_policy_that_only_orbits_is_compared_with_the_expert(diagnose, fault):
    class Miswired(Expert):
        def act(self, observation):
            plan = super().act(observation)
            return plan if isinstance(plan, Stop) else replace(plan, values=plan.values * FACTORS.get(fault, 1))

    faults, _ = diagnose(Miswired(), "orbit")
    assert [found.partition(" read as")[0] for found in faults] == ([fault] if fault else [])


def test_the_command_shows_the_exchange_and_exits_by_the_findings(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\nfrom flyproof.agents import *\n"
        "class Fast(Agent):\n"
        "    def act(self, seen):\n"
        f"        np.save({str(tmp_path)!r} + f'/{{seen.time:g}}-{{seen.image.sum()}}.npy', seen.image)\n"
        "        return Velocities(np.array([[80.0, 0, 0, 0]]))\n"
        "class Broken(Agent):\n"
        "    def act(self, seen):\n"
        "        raise KeyError('wrist')\n"
    )
    for name, words in (("Broken", "KeyError: 'wrist'"), ("Fast", "centimetres")):
        with pytest.raises(SystemExit, match="1"):
            main(["doctor", "--agent", f"{tmp_path}/mine.py:{name}", "--out", str(tmp_path)])
        printed = capsys.readouterr().out
        assert words in printed and "odometry::position" in printed and "Fly forward 2 metres." in printed
    assert "[80, 0, 0, 0]" in printed
    saved = np.array(Image.open(tmp_path / "observation.png"))
    assert np.array_equal(saved, np.load(tmp_path / f"1-{saved.sum()}.npy"))


@pytest.mark.parametrize("more", [[], ["--scenario", "forward"]])
def test_a_policy_that_stops_at_its_first_call_is_named(tmp_path, capsys, monkeypatch, more):
    """It changes directory too, which must not move its image."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "policy.py").write_text(
        "import os\nfrom flyproof.agents import *\n"
        "class StopAtOnce(Agent):\n"
        "    card = AgentCard(image_size=(32, 32))\n"
        "    def act(self, seen):\n"
        f"        os.chdir({str(tmp_path / 'elsewhere')!r})\n"
        "        return Stop()\n"
    )
    with pytest.raises(SystemExit, match="1"):
        main(["doctor", "--agent", "policy.py:StopAtOnce", "--out", "doctor", *more])
    printed = capsys.readouterr().out
    assert "it stops at its first call" in printed and "units" not in printed
    assert (tmp_path / "doctor/observation.png").exists()
