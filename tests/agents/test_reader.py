import pytest

from flyproof.agents.registry import load_agent


@pytest.fixture(scope="module")
def read():
    return load_agent("diffwam").network.perception.reader.read


def test_it_keeps_each_stages_target_side_and_direction(read):
    first, second = read("Pass the red crate on the left, then circle the blue drum clockwise.")
    assert first.items() >= {"task": "bypass", "kind": "crate", "color": "red", "side": "left"}.items()
    assert second == {"task": "orbit", "kind": "drum", "color": "blue", "direction": "clockwise"}


def test_two_verbs_about_one_object_are_one_stage(read):
    assert read("Hover over the green table, then land.") == [{"task": "land", "kind": "table", "color": "green"}]


def test_it_keeps_a_distance_however_it_is_written(read):
    assert read("Fly forward two and a half metres") == read("fly 2.5 m forward") != read("Fly forward 2 metres")


@pytest.mark.parametrize("instruction", ["", "?", "飞", "then " * 500])
def test_any_text_gives_a_stage(read, instruction):
    assert read(instruction)
