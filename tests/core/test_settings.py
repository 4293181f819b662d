import json
from pathlib import Path
from typing import Annotated, Any

import pytest
from pydantic import ConfigDict

from flyproof.core.errors import InputError
from flyproof.core.settings import MAX_YAML_BYTES, Settings, decode_text, dump_yaml, load_yaml, single_value
from flyproof.scenarios.checks.custom import CustomCheck
from flyproof.scenarios.checks.follow import FollowCheck
from flyproof.scenarios.checks.move import MoveCheck
from flyproof.scenarios.checks.reach import ReachCheck
from flyproof.scenarios.scenario import Scenario, make_episode
from flyproof.scenarios.task import Rules, Task
from flyproof.scenarios.tasks.generator import TASKS

ORBIT = "stages:\n  - check: orbit\n    center: [0, 0]\n    radius: 2.5\n    direction: clockwise\n"
DOUBLING = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


class Sample(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str = ""
    flag: bool = False
    anything: Any = None
    folder: Path = Path()
    names: list[str] | None = None
    counts: tuple[int, ...] = ()
    columns: dict[str, tuple[str, ...]] | None = None
    point: tuple[float, float] = (0, 0)
    drawn: Annotated[tuple[float, float], single_value()] = (0, 1)
    band: Annotated[tuple[float, float], single_value(0.5)] | None = None
    either: float | Annotated[tuple[float, float], single_value()] = 0


def load(tmp_path, content, model=Task):
    (tmp_path / "task.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_yaml(tmp_path / "task.yaml", model)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n", ": the file is empty"),
        ("- a\n", "should be keys with values"),
        (ORBIT.replace("radius", "raduis"), "line 4: stages[0].raduis: unknown key. Did you mean 'radius'?"),
        (ORBIT.replace("center", "centre"), "Did you mean 'center'?"),
        (ORBIT.replace("stages", "Stages"), "line 1: Stages: unknown key. Did you mean 'stages'?"),
        (ORBIT + "rules: {time_limt: 3}", "line 6: rules.time_limt: unknown key. Did you mean 'time_limit'?"),
        (ORBIT.replace("orbit", "orbt"), "line 2: stages[0].check: Unknown check 'orbt'. Did you mean 'orbit'?"),
        (ORBIT.replace("clockwise", "Clockwise"), "line 5: stages[0].direction: cannot be 'Clockwise'. Did you mean"),
        (ORBIT.replace("2.5", "-2"), "line 4: stages[0].radius: should be greater than 0, not -2"),
        (ORBIT.replace("2.5", ".nan"), "line 4: stages[0].radius: should be a finite number"),
        (ORBIT.replace("2.5", "2,5"), "line 4: stages[0].radius: should be a valid number, not '2,5'"),
        (ORBIT.replace("2.5", "[4, 1]"), "line 4: stages[0].radius: give the lower end first"),
        (ORBIT.replace("2.5", "[-1, 1]"), "line 4: stages[0].radius[0]: should be greater than 0"),
        (ORBIT.replace("[0, 0]", "[0]"), "line 3: stages[0].center: has too few values"),
        (ORBIT.replace("    radius: 2.5\n", ""), "line 2: stages[0]: 'radius' is missing"),
        (ORBIT + "    radius: 3\n", "line 6: 'radius' is given twice"),
        (ORBIT + "    overshoot_deg: off\n", "line 6: stages[0].overshoot_deg: should be a number"),
        (ORBIT.replace("    radius", "\tradius"), "line 4: found character"),
        ("stages: [{check: land, center: [0, 0, 0], radius: 1,5}]", "write decimals with a point"),
        ("stages: [{check: traverse, center: [0, 0, 0], normal: [1, 0, 0], width: 2}]", "give width and height"),
        ("stages: []", "line 1: stages: should have at least 1 item"),
        (ORBIT + "instruction: \x00", "line 6: not plain UTF-8"),
        (ORBIT.replace(" 2.5", ""), "line 4: stages[0].radius: has no value"),
        (ORBIT.replace("[0, 0]", "3"), "line 3: stages[0].center: should be a list, not 3"),
        (ORBIT + "    degrees: 6:30\n", "line 6: stages[0].degrees: should be a valid number, not '6:30'"),
        (ORBIT + "    name: no\n", "line 6: stages[0].name: should be a valid string"),
        (ORBIT + "---\n" + ORBIT, "line 6: but found another document"),
        ("a: 2024-13-45", "not readable"),
        ("a: !!bool perhaps", "not readable"),
        ("{[[1]]: 2}", "not readable"),
        ("a: &a [*a]", "more than the limit"),
        ("a: !!python/name:os.getcwd", "line 1: could not determine a constructor"),
        pytest.param("[" * MAX_YAML_BYTES, "not readable", id="deep"),
        pytest.param("- " * (MAX_YAML_BYTES // 2), "not readable", id="deep blocks"),
        pytest.param(DOUBLING, "more than the limit", id="doubling"),
        pytest.param("#" * (MAX_YAML_BYTES + 1), "larger than the limit of 2 MB", id="large"),
    ],
)
def test_a_fault_is_one_line_with_its_file_and_place(tmp_path, content, message):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, content)
    assert message in str(refusal.value)
    assert str(refusal.value).startswith(str(tmp_path / "task.yaml")) and "\n" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_windows_files_read_the_same(tmp_path, encoding):
    text = ORBIT + "instruction: Fly 360° round the “Kübel”\n"
    task = load(tmp_path, text.replace("\n", "\r\n").encode(encoding))
    assert task == load(tmp_path, ORBIT).model_copy(update={"instruction": "Fly 360° round the “Kübel”"})


@pytest.mark.parametrize("text", ["", "90°", "±0,5 m²", "°°°", "→→→ ①②", "é", "飞到红桶", "# coding: cp1252\né: 1"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_long_file_with_one_stray_byte_is_still_text():
    assert decode_text(b"0,1\n" * 3_000_000 + b"\x81").endswith("0,1\n\x81")


@pytest.mark.parametrize("version", ["", "%YAML 1.1\n---\n"])
@pytest.mark.parametrize("instruction", ["go", "go:now"])  # each of the two parsers
def test_a_leading_zero_is_not_octal(tmp_path, version, instruction):
    text = f"{version}{{instruction: {instruction}, stages: [{{check: turn, direction: left, degrees: 045}}]}}"
    assert load(tmp_path, text).stages[0].degrees == 45


@pytest.mark.parametrize(
    ("line", "value"),
    [
        *((f"{key}: {word}", True) for key in ("flag", "anything") for word in ("yes", "On", "TRUE")),
        *((f"{key}: {word}", False) for key in ("flag", "anything") for word in ("NO", "off", "false")),
        ("anything: 'no'", "no"),
        ("anything: [y, n]", ["y", "n"]),
        ("anything: 1e-4", 0.0001),
        ("anything: 1_000", 1000),
        ("anything: [localhost:8000, {use: checks:mine}, no]", ["localhost:8000", {"use": "checks:mine"}, False]),
        ("anything: [&a {x: 1, y: 2}, {<<: *a, y: 3}]", [{"x": 1, "y": 2}, {"x": 1, "y": 3}]),
        ("label: 2000", "2000"),
        ("label: 1e-4", "1e-4"),
        ("label: 12e4567", "12e4567"),
        ("label: 1.10", "1.10"),
        ("folder: 008000", Path("008000")),
        ("names: [08, 3e5]", ["08", "3e5"]),
        ("names: 08", ["08"]),
        ("names: front", ["front"]),
        ("names: null", None),
        ("counts: 3", (3,)),
        ("columns: {state: x, pose: [x, y]}", {"state": ("x",), "pose": ("x", "y")}),
        ("drawn: 4", (4, 4)),
        ("drawn: '4'", (4, 4)),
        ("drawn: [3, 4]", (3, 4)),
        ("either: 4", 4),
        ("either: '4'", 4),
        ("band: 1.5", (1, 2)),
        ("band: 0.25", (0.125, 0.75)),
        ("band: -2", (-2.5, -1.5)),
    ],
)
def test_a_spelling_has_its_value(tmp_path, line, value):
    assert getattr(load(tmp_path, line, Sample), line.partition(":")[0]) == value


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("point: 3", "point: should be a list, not 3"),
        ("counts: yes", "counts: should be a number, not yes or no"),
        ("drawn: on", "drawn: should be a number, not yes or no"),
        ("drawn: far", "drawn: should be a valid number, not 'far'"),
        ("drawn: 3, 4", "drawn: should be a valid number, not '3, 4'"),
        ("band: .inf", "band: should be a finite number"),
    ],
)
def test_a_single_value_that_cannot_stand_names_its_key(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 1: {message}"):
        load(tmp_path, line, Sample)


def test_text_is_kept_as_written_beside_merged_keys(tmp_path):
    text = "stages:\n- &a {check: turn, direction: left, degrees: 90}\n- {<<: *a, degrees: 45, name: 08}"
    assert [(stage.name, stage.degrees) for stage in load(tmp_path, text).stages] == [(None, 90), ("08", 45)]


@pytest.mark.parametrize("stages", ["[{task: rotate, degrees: 90}]", "{task: rotate, degrees: 90}"])
def test_a_single_angle_is_the_one_that_is_flown(tmp_path, stages):
    scenario = load(tmp_path, f"stages: {stages}", Scenario)
    assert scenario == load(tmp_path, "stages: [{task: rotate, degrees: [90]}]", Scenario)
    assert {make_episode(scenario, seed, "val").task.stages[0].degrees for seed in range(3)} == {90}


@pytest.mark.parametrize(
    "text",
    [
        "stages: {task: navigate, distance: 6, kinds: drum, colors: blue}",
        "stages: {task: orbit, height: 2, distance: 6, directions: clockwise}",
        "stages: {task: land, pad_radius: 0.7}",
        "stages: {task: traverse, opening: 1.5, center_height: 1.5}",
        "stages: {task: follow, pace: 0.7, distractors: 2}",
        "{start: {height: 1.5}, stages: {task: forward, metres: 2}}",
    ],
)
def test_a_single_value_stands_for_a_list_or_a_range(tmp_path, text):
    assert make_episode(load(tmp_path, text, Scenario), 0, "val").task.stages


@pytest.mark.parametrize("stage", [TASKS.load(name) for name in TASKS.names() if name != "one_of"])
def test_a_mistake_in_any_key_of_a_stage_names_that_key(tmp_path, stage):
    task = stage.model_fields["task"].default
    required = {"file": {"instruction": "Hover.", "stages": [{"check": "decline"}]}} if task == "given" else {}
    for key in stage.model_fields.keys() - {"task"}:
        for value in ([[None]], {"a": 1}):
            with pytest.raises(InputError, match=rf"line 1: stages\[0\]\.{key}\b") as refusal:
                load(tmp_path, json.dumps({"stages": [{"task": task, **required, key: value}]}), Scenario)
            assert "at least" not in str(refusal.value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("degrees: half", "line 3: stages[0].degrees: should be a valid number, not 'half'"),
        ("degrees: [360, 720]", "line 3: stages[0].degrees: should be a valid number, not [360, 720]"),
        ("directions: [3]", "line 3: stages[0].directions[0]: should be 'clockwise' or 'counterclockwise', not 3"),
        ("directions: []", "line 3: stages[0].directions: should have at least 1 item"),
        ("kinds: [cone, drun]", "line 3: stages[0].kinds[1]: Unknown kind of object 'drun'. Did you mean 'drum'?"),
    ],
)
def test_a_mistake_in_a_scenario_is_not_blamed_on_its_list_of_stages(tmp_path, line, message):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, f"stages:\n- task: orbit\n  {line}\n", Scenario)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "instruction", ["no", "090", "1e3", "a:b", "Turn 90°: then\n# stop", "\N{HELICOPTER}\x07\x85", "far " * 80]
)
def test_a_task_is_read_back_exactly(tmp_path, instruction):
    stages = [MoveCheck(direction=(1e-17, 0.1 + 0.2, 0), distance=(1, 2)), FollowCheck(track=((0, 1, 2),), duration=5)]
    stages.append(CustomCheck(use="checks:mine", settings={instruction: [instruction, False, 1e22, None]}))
    others = [ReachCheck(center=(1, 2), radius=1, stop=False)]
    task = Task(instruction=instruction, stages=stages, look_alikes=others, rules=Rules(time_limit=9))
    assert load(tmp_path, dump_yaml(task)) == task
