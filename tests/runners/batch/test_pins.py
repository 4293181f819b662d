import json
import shutil
import zipfile
from dataclasses import dataclass, replace

import numpy as np
import pytest

from flyproof.runners import compare, evaluate, read_run
from flyproof.runners.pins import pin_episodes
from flyproof.runners.report.review import review_id
from flyproof.scenarios.legs.relative import MoveLeg
from flyproof.scenarios.pins import SavedEpisode, read_pin
from flyproof.scenarios.reference import Progress, Reference
from flyproof.scenarios.scenario import load_scenario, make_episode, scenario_names

QUICKLY = {"workers": 0, "video": "none"}
WORDS = ["--workers", 0, "--video", "none"]
FIRST, SECOND = "forward-val-0000-gusts0.5", "forward-val-0001-gusts0.5"
QUICK_TO_MAKE = ("approach", "land", "retarget")


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    out = tmp_path_factory.mktemp("flown")
    return evaluate("random", "forward", split="val", episodes=2, disturb={"gusts": 0.5}, out=out, **QUICKLY)


@pytest.fixture
def pins(flown, tmp_path):
    pin_episodes(flown, [FIRST], tmp_path / "pins")
    return tmp_path / "pins"


def reference_path(episode):
    return episode.reference.rollout(episode.start, 0.0, Progress(), 200.0).position


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK_TO_MAKE else pytest.mark.heavy) for name in scenario_names()]
)
def test_an_episode_comes_back_as_it_was_saved(name):
    episode = make_episode(load_scenario(name), 1, "val")
    saved = SavedEpisode.of(episode)
    loaded = saved.load()
    for field in vars(episode).keys() - {"scene", "reference", "scripts", "start_surface"}:
        assert getattr(loaded, field) == getattr(episode, field), field
    assert saved.read_fields().reference is not None
    assert np.array_equal(reference_path(loaded), reference_path(episode))
    assert SavedEpisode.of(loaded) == saved


def test_a_leg_that_is_not_ours_gives_way_to_a_planned_reference():
    @dataclass(frozen=True)
    class OwnLeg(MoveLeg):
        pass

    episode = make_episode(load_scenario("forward"), 0, "val")
    saved = SavedEpisode.of(episode)
    own = SavedEpisode.of(replace(episode, reference=Reference((OwnLeg(0.0, 0.0, 0.0),))))
    for other in (own, replace(saved, fields=saved.fields.replace(b'"MoveLeg"', b'"Popen"'))):
        assert other != saved
        assert reference_path(other.load())[-1] == pytest.approx(reference_path(episode)[-1], abs=0.2)


def test_a_pin_flies_the_same_flight_without_the_generator(flown, pins, flyproof, tmp_path, monkeypatch):
    monkeypatch.setattr("flyproof.scenarios.scenario.episode_maker", None)
    monkeypatch.setattr("flyproof.runners.batch.planning.episode_maker", None)
    monkeypatch.chdir(tmp_path)
    assert flyproof("run", "--agent", "random", "--suite", "pins", "--out", "again", *WORDS).code == 0
    again = read_run("again")
    for name in ("trajectory.csv", "reference.csv", "task.yaml", "episode.json", "scene.npz"):
        assert (again.record(FIRST).path / name).read_bytes() == (flown.record(FIRST).path / name).read_bytes()
    assert f"--suite pins --only {FIRST}" in again.info.command_for(again.results[0])
    assert "already finished" in flyproof("run", "--agent", "random", "--suite", "pins", "--out", "again", *WORDS).out
    assert flyproof("run", "--again", "again", "--out", "third", *WORDS).code == 0
    assert "0 of 1" in flyproof("rescore", "again", "--out", "rescored").out


def test_pinning_loses_no_pin_and_repeats_none(flown, pins, flyproof, tmp_path):
    (pins / f"{FIRST}.pin").rename(pins / f"{SECOND}.pin")
    done = flyproof("pin", flown.path, "--failures", "--out", pins, "--note", "drifts")
    assert [line.rpartition(": ")[2] for line in done.out.splitlines()] == ["note added", "pinned"]
    kept = [read_pin(path) for path in pins.iterdir()]
    assert sorted((pin.load().seed, pin.header.note) for pin in kept) == [(0, "drifts"), (1, "drifts")]
    assert flyproof("pin", flown.path, FIRST, "forward-9", "--out", tmp_path / "none").code == 2
    assert not (tmp_path / "none").exists()
    assert "is in the run" in flyproof("pin", flown.path, FIRST, "--out", flown.path / "pins").err
    assert "which episodes" in flyproof("pin", flown.path, "--out", pins).err


def test_a_review_gives_the_episodes_and_their_notes(flown, flyproof, tmp_path):
    marks = {FIRST: {"seen": True}, SECOND: {"disputed": True, "note": "It did stop."}}
    review = {"format": 1, "kind": "flyproof review", "run": review_id(flown.info), "episodes": marks}
    (file := tmp_path / "review.json").write_text(json.dumps(review))
    assert flyproof("pin", flown.path, "--review", file, "--out", tmp_path / "pins").code == 0
    (pin,) = map(read_pin, (tmp_path / "pins").iterdir())
    assert (pin.path.stem, pin.header.note) == (SECOND, "It did stop.")


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for each, content in members.items():
            if content is not None:
                archive.writestr(each, content)


def with_keys(**keys):
    return lambda content: json.dumps(json.loads(content) | keys)


def flipped(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def run_code(content):
    return with_keys(stages=[{"check": "custom", "use": "os:system"}])(content)


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (lambda path: path.write_bytes(b""), "not a pin"),
        (flipped, "CRC"),
        (lambda path: rewritten(path, "task.json", lambda _: None), "no task.json"),
        (lambda path: rewritten(path, "task.json", lambda _: b" " * 11_000_000), "limit of 10 MB"),
        (lambda path: rewritten(path, "task.json", with_keys(rules=None)), "time limit"),
        (lambda path: rewritten(path, "task.json", run_code), "if you trust it"),
        (lambda path: rewritten(path, "pin.json", with_keys(format=2)), "upgrade"),
        (lambda path: rewritten(path, "episode.json", with_keys(target=9999)), "does not have"),
        (lambda path: rewritten(path, "episode.json", with_keys(start=[0, 0, "NaN", 0])), "start.2"),
        (lambda path: rewritten(path, "scene.npz", lambda content: content[:500]), "damaged"),
        (lambda path: shutil.copytree(path.parent, path.parent / "more"), "rename one"),
        (lambda path: path.unlink(), "no .pin files"),
    ],
)
def test_a_bad_folder_of_pins_is_refused_before_anything_flies(pins, flyproof, tmp_path, damage, says):
    damage(pins / f"{FIRST}.pin")
    done = flyproof("run", "--agent", "hover", "--suite", pins, "--out", tmp_path / "run", *WORDS)
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert says in done.err
    assert not (tmp_path / "run").exists()


def test_only_the_sensors_of_a_pin_may_change(pins, flyproof, tmp_path):
    run = ["run", "--agent", "expert", "--suite", pins, "--out", tmp_path / "run", *WORDS]
    for option, value in (("--disturb", "wind=3"), ("--instruction", "Land."), ("--vehicle", "palm"), ("--seed", 0)):
        done = flyproof(*run, option, value)
        assert (done.code, option in done.err) == (2, True)
    (wide := tmp_path / "wide.yaml").write_text("camera: {fov_deg: 110}")
    assert flyproof(*run, "--vehicle", wide).code == 0
    assert read_run(tmp_path / "run").record(FIRST).setup.vehicle.camera.fov_deg == 110


def test_every_pin_must_pass_and_a_new_one_needs_no_new_baseline(flown, pins, flyproof, tmp_path):
    def fly(agent, name):
        return evaluate(agent, suite=pins, out=tmp_path / name, **QUICKLY)

    assert flyproof("baseline", fly("expert", "one").path, baseline := tmp_path / "base.json").code == 0
    pin_episodes(flown, [SECOND], pins)
    good, bad = fly("expert", "good"), fly("random", "bad")
    assert compare(baseline, good).conclusion == "Pins: 2 of 2 passed."
    assert [compare(*sides).verdict for sides in ((baseline, good), (bad, bad))] == ["pass", "regression"]
    assert "lacks 1 of the baseline's 2 pins" in compare(good, tmp_path / "one").conclusion
    assert compare(flown, good).verdict == "not comparable"
    pages = [word for kind in ("junit", "html", "markdown") for word in (f"--{kind}", tmp_path / kind)]
    assert flyproof("compare", baseline, bad.path, *pages).code == 1
    assert f"Pin {SECOND} must pass" in (tmp_path / "junit").read_text()

    assert flyproof("compare", flown.path, flown.path).code == 0
    assert flyproof("compare", flown.path, flown.path, "--pins", bad.path).code == 1
    borrowed = compare(flown, flown, pins=good)
    assert (borrowed.verdict, "not flown as the candidate was" in borrowed.conclusion) == ("not comparable", True)
    assert "no run folder" in flyproof("compare", flown.path, flown.path, "--pins", pins).err
    shutil.rmtree(good.record(SECOND).path)
    assert compare(baseline, good.path).verdict == "not comparable"
