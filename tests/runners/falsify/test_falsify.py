import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.runners import evaluate
from flyproof.runners.falsify import SearchLimits, falsify
from flyproof.runners.falsify.cases import sentence_for
from flyproof.runners.falsify.editing import edited
from flyproof.runners.falsify.guide import Guide, propose_evenly
from flyproof.runners.falsify.shrinking import Shrinker
from flyproof.runners.falsify.subjects import passers_by, subjects_of
from flyproof.runners.falsify.trials import Survey, Trial
from flyproof.runners.falsify.variation import AddedObject, Shift, Variation, draw, features_of
from flyproof.scenarios.disturbance import Disturbance
from flyproof.scenarios.pins import SavedEpisode, read_pin
from flyproof.scenarios.scenario import load_scenario, make_episode, scenario_names

DIM = f"{Path(__file__).with_name('planted.py')}:Dim"
QUICKLY = {"workers": 0, "video": "none"}
LIMITS = SearchLimits().beside(Disturbance())
SMALL = {"budget": 14, "seed": 2, "limits": SearchLimits(timing=0, turn_deg=0, start=0, wording=False)}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    out = tmp_path_factory.mktemp("search")
    return out, falsify(DIM, "navigate", out, **SMALL, **QUICKLY)


@pytest.fixture(scope="module")
def episode():
    return make_episode(load_scenario("navigate"), 1, "val")


def test_a_find_is_shrunk_to_its_cause_and_fails_so_from_another_folder(searched, tmp_path):
    out, findings = searched
    (case,) = findings.cases
    assert findings.searched + findings.shrinking == len(list((out / "episodes").iterdir())) <= 14
    assert (case.loose_before > 8, case.loose_after, case.repeats) == (True, 0, True)
    pin = read_pin(Path(shutil.copy(out / "cases" / f"{case.name}.pin", tmp_path)))
    left = pin.load().disturbance.model_dump(exclude_defaults=True)
    assert list(left) == ["light"]
    assert pin.header.note == case.sentence == f"Fails ({case.cause}) when the light is at {left['light']:.0%}."
    (result,) = evaluate(DIM, suite=pin.path, out=tmp_path / "again", **QUICKLY).results
    assert (result.cause, result.reason) == (case.cause, case.reason)
    assert evaluate("expert", suite=pin.path, out=tmp_path / "expert", **QUICKLY).summary.passed == 1


def test_a_search_resumes_to_the_same_files_and_only_as_itself(searched, tmp_path):
    out = shutil.copytree(searched[0], tmp_path / "search")
    for folder in [out / "cases", out / "episodes/search-00006", max(out.glob("episodes/shrink-*"))]:
        shutil.rmtree(folder)
    kept = (out / "episodes/search-00000/trial.json").stat().st_mtime_ns
    falsify(DIM, "navigate", out, **SMALL, **QUICKLY)
    assert contents(out) == contents(searched[0])
    assert (out / "episodes/search-00000/trial.json").stat().st_mtime_ns == kept
    with pytest.raises(InputError, match="another setting of seed"):
        falsify(DIM, "navigate", out, **SMALL | {"seed": 1}, **QUICKLY)
    with pytest.raises(InputError, match="--agent"):
        falsify("hover", "navigate", out, **SMALL, **QUICKLY)


@pytest.mark.heavy
def test_workers_change_no_result(searched, tmp_path):
    falsify(DIM, "navigate", tmp_path, **SMALL, workers=2, video="none")
    assert contents(tmp_path) == contents(searched[0])


def test_a_failure_that_the_expert_shares_is_no_find(tmp_path):
    lost = SearchLimits(disturbance={"response_lag": 3, "gusts": 10, "wind": 15})
    findings = falsify("expert", "orbit", tmp_path, budget=2, limits=lost, **QUICKLY)
    assert (findings.unfair, findings.scenes, findings.cases) == (2, 0, ())


@pytest.mark.parametrize(
    ("text", "words", "says"),
    [
        ("disturbance: {light: [2, 1]}", [], "lower end first"),
        ("disturbance: {wnd: 3}", [], "'wind'"),
        ("disturbance: {wind: [0, 99]}", [], "less than or equal to 15"),
        ("objects: [pilar]", [], "'pillar'"),
        ("start: 1", ["--budget", "0"], "--budget"),
        ("start: 1", ["--split", "dev"], "split"),
    ],
)
def test_bad_input_is_refused(tmp_path, capsys, monkeypatch, text, words, says):
    monkeypatch.chdir(tmp_path)
    Path("limits.yaml").write_text(text)
    with pytest.raises(SystemExit) as stop:
        main(["falsify", "--agent", "hover", "--scenario", "navigate", "--limits", "limits.yaml", *words])
    assert (stop.value.code, says in capsys.readouterr().err) == (2, True)
    assert not list(Path().glob("results/runs/*"))


def test_draws_keep_within_the_limits():
    limits = SearchLimits(start=0.5, turn_deg=5, objects=["cone"], timing=0, disturbance={"wind": (1, 2)})
    rng, variation = np.random.default_rng(0), None
    for _ in range(300):
        variation = draw(rng, limits, 0, variation)
        ahead, left, turn = variation.shift or (0, 0, 0)
        assert math.hypot(ahead, left) <= 0.5 and abs(turn) <= 5 and variation.delay is None
        assert list(variation.disturbance) == ["wind"] and 1 <= variation.disturbance["wind"] <= 2
        assert variation.added is None or (variation.added.kind == "cone" and 0.3 <= variation.added.gap <= 3)
    assert SearchLimits().beside(Disturbance(wind=6)).disturbance == {"light": (0.5, 1.5)}


def test_changes_are_made_as_they_are_described(episode):
    drawn = Variation(seed=1, shift=Shift(-0.5, 0.0, 3.0), added=AddedObject("ladder", "red", 0.8, 180), delay=-4.0)
    changed, made = edited(episode, drawn)
    assert (made.shift, made.delay, made.added[:3]) == (drawn.shift, drawn.delay, drawn.added[:3])
    assert math.dist(changed.start[:3], episode.start[:3]) == pytest.approx(0.5)
    ladder, target = changed.scene.objects[-1], changed.scene.objects[changed.target]
    assert math.dist(ladder.position, target.position) - ladder.radius - target.radius == pytest.approx(0.8)
    assert changed.scene.movers[0].pose_at(1.0) == pytest.approx(episode.scene.movers[0].pose_at(5.0))

    gone = ("rack", *(episode.scene.objects[index].name for index in passers_by(episode)))
    bare = SavedEpisode.of(edited(episode, Variation(seed=1, removed=gone))[0]).load()
    assert (len(bare.scene.objects), bare.scene.movers) == (len(episode.scene.objects) - len(gone), ())
    for each in (bare, episode):
        own = each.scene.parts[each.scene.parts["object"] == each.target]
        assert own["position"][:, :2].mean(axis=0) == pytest.approx(target.position[:2], abs=0.1)


def test_a_change_that_would_make_the_words_untrue_or_the_target_unseen_is_left_out(episode):
    assert episode.scene.objects[episode.target].kind == "drum"
    for kind in ("drum", "bin"):  # a bin resembles a drum
        assert edited(episode, Variation(seed=1, added=AddedObject(kind, "green", 1.0, 180)))[1].added is None
    assert edited(episode, Variation(seed=1, shift=Shift(0.0, 0.0, 120.0)))[1].shift is None
    in_front = edited(episode, Variation(seed=1, added=AddedObject("forklift", "red", 0.3, 0)))[1].added
    assert in_front is None or abs(in_front.angle_deg) >= 45
    for other in (make_episode(load_scenario("forward"), 0, "val"), replace(episode, phases=())):
        assert edited(other, Variation(seed=1, shift=Shift(0.1, 0.0, 1.0)))[1].shift is None
    workers = make_episode(load_scenario("approach"), 1, "val")
    assert workers.target in subjects_of(workers)
    later = edited(workers, Variation(seed=1, delay=3.0))[0]
    for before, after in zip(workers.scene.movers, later.scene.movers, strict=True):
        assert workers.scene.objects[before.object].kind != "worker" or np.array_equal(before.track, after.track)


def test_margins_lead_the_guide_to_a_corner_that_random_draws_seldom_meet():
    def trial(proposal):
        variation = max(proposal.variations, key=lambda each: proposal.weigh(features_of(each, LIMITS)))
        margin = 0.9 - (1.5 - variation.disturbance["light"]) * variation.disturbance["wind"] / 4  # 0.5% are under 0
        outcome, features = "passed" if margin >= 0 else "failed", features_of(variation, LIMITS)
        return Trial(id="", variation=variation, features=features, outcome=outcome, margins={"gap": margin})

    trials = []
    while len(trials) < 150:
        guide = Guide(trials, LIMITS, 0)
        trials += [trial(guide.propose("", len(trials) + index)) for index in range(6)]
    at_random = [trial(propose_evenly("", number, LIMITS, 0)) for number in range(600)]
    assert sum(each.outcome == "failed" for each in at_random) <= 6
    assert len({each.variation.seed for each in trials if each.outcome == "failed"}) >= 15


@pytest.mark.parametrize(
    ("flights", "flaky", "says"),
    [
        (40, False, "Fails (hit) when the wind is 3 m/s and box 11 is there."),
        (5, False, "Fails (hit) when the wind is 3 m/s; 8 more of its objects and disturbances may play a part."),
        (40, True, 'Fails (hit) on "Go"; it did not fail so when flown once more.'),
    ],
)
def test_a_sentence_blames_only_what_was_shown_to_be_needed(flights, flaky, says):
    def fly(variation, chance=False):
        fails = variation.disturbance["wind"] > 0 and "box 11" not in variation.removed and not chance
        disturbed = Disturbance(**variation.disturbance).model_dump(exclude_defaults=True)
        outcome = "failed" if fails else "passed"
        return Trial(id="", variation=variation, outcome=outcome, cause="hit", disturbed=disturbed, words="Go.")

    find = fly(Variation(seed=0, disturbance={"wind": 3.0, "light": 0.7}))
    shrinker = Shrinker(find, Survey({f"box {n}": f"box {n} is there" for n in range(16)}, "", ""), False)
    while shrinker.repeats is None:
        shrinker.hear(fly(shrinker.propose("", flights - shrinker.flown).variations[0], chance=flaky))
    assert shrinker.flown <= flights
    assert sentence_for(shrinker, [find], [find]) == says


@pytest.mark.heavy
@pytest.mark.parametrize("name", scenario_names())
def test_every_scenario_can_be_searched(name, tmp_path):
    quitter = f"{Path(__file__).parents[1] / 'batch' / 'stand_ins.py'}:Quitter"
    findings = falsify(quitter, name, tmp_path, budget=5, guided=False, **QUICKLY)
    assert findings.cases
    assert evaluate("expert", suite=tmp_path / "cases", out=tmp_path / "run", **QUICKLY).summary.success_rate == 1
