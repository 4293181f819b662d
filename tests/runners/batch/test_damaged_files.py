"""A damaged file is named in one line, and costs only its own episode."""

import json
import re
import shutil

import pytest

from flyproof.core.errors import InputError
from flyproof.runners import evaluate, read_run
from flyproof.runners.records.views import StoredViews
from flyproof.runners.report.detail import DETAIL

OPTIONS = {"agent": "expert", "scenario": "rotate", "episodes": 2, "video": "none", "workers": 0}
DAMAGE = {
    "cut": lambda content: content[: len(content) // 3],
    "binary": lambda content: bytes(range(128, 256)),
    "deep": lambda content: b"[" * 5000,
    "other": lambda content: b'{"format": 1}\n',
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return evaluate(**OPTIONS, out=tmp_path_factory.mktemp("whole")).path


@pytest.fixture
def run(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "run", ignore=shutil.ignore_patterns(DETAIL))


def flights(page):
    data = re.search(r'<script id="data"[^>]*>(.*?)</script>', page.read_text(encoding="utf-8"))[1]
    return {row["id"]: row["flights"][-1] for row in json.loads(data)["rows"]}


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        (name, damage)
        for name in ("plans.jsonl", "scene.npz", "task.yaml", "trajectory.csv", "reference.csv", "result.json")
        for damage in (*DAMAGE, "gone")
        # What is left of these two may parse, and a result that is gone was never flown.
        if (name, damage) not in {("task.yaml", "cut"), ("reference.csv", "cut"), ("result.json", "gone")}
    ],
)
def test_the_report_is_made_without_that_flight(flyproof, run, name, damage):
    file = run / "episodes/rotate-0000" / name
    if damage == "gone":
        file.unlink()
    else:
        file.write_bytes(DAMAGE[damage](file.read_bytes()).rstrip(b"}\n") + b"}" * (damage == "other"))
    done = flyproof("report", run)
    assert (done.code, done.err.count("\n"), done.err.count(str(file))) == (0, 1, 1), done.err
    shown = flights(run / "report.html")
    assert (shown["rotate-0000"]["recorded"], name in shown["rotate-0000"]["damage"]) == (False, True)
    assert (shown["rotate-0001"]["recorded"], (run / "episodes/rotate-0001" / DETAIL).exists()) == (True, True)
    assert shown["rotate-0000"]["outcome"] == ("error" if name == "result.json" else "passed")


def test_a_trajectory_cut_at_the_end_of_a_line_is_not_taken_for_the_flight(run):
    file = run / "episodes/rotate-0000/trajectory.csv"
    file.write_bytes(b"".join(file.read_bytes().splitlines(True)[:-5]))
    with pytest.raises(InputError, match=r"trajectory\.csv is damaged: it ends at"):
        _ = read_run(run).record("rotate-0000").flight


def test_a_damaged_result_has_no_verdict_never_passes_and_is_flown_again(flyproof, whole, run):
    file = run / "episodes/rotate-0000/result.json"
    shutil.copy(run / "episodes/rotate-0001/result.json", file)
    summary = read_run(run).summary
    assert (summary.passed, summary.errors, summary.incomplete) == (1, 1, True)
    done = flyproof("compare", whole, run)
    assert (done.code, str(file) in done.out.splitlines()[-1]) == (2, True)
    done = flyproof("baseline", run, run.parent / "baseline.json")
    assert (done.code, str(file) in done.err) == (2, True)
    assert evaluate(**OPTIONS, out=run).summary.passed == 2


def test_the_gate_needs_no_flight_and_its_page_names_the_file(flyproof, whole, run):
    (file := run / "episodes/rotate-0000/scene.npz").write_bytes(b"")
    done = flyproof("compare", whole, run, "--html", page := run.parent / "gate.html")
    assert (done.code, done.err.count("\n"), str(file) in done.err) == (0, 1, True)
    assert [flight["recorded"] for flight in flights(page).values()] == [False, True]


def test_replay_films_the_other_episodes(flyproof, run):
    (file := run / "episodes/rotate-0000/plans.jsonl").write_text("{")
    done = flyproof("replay", run, "rotate-0000", "rotate-0001")
    assert (done.code, done.err.count("\n"), str(file) in done.err) == (2, 1, True)
    assert [path.parent.name for path in run.glob("episodes/*/video.mp4")] == ["rotate-0001"]


def test_a_cut_detail_is_made_again(flyproof, whole, run):
    original = (whole / "episodes/rotate-0000" / DETAIL).read_bytes()
    (file := run / "episodes/rotate-0000" / DETAIL).write_bytes(original[:500])
    assert flyproof("report", run).err == ""
    assert len(file.read_bytes()) == pytest.approx(len(original), rel=0.05)


def test_damaged_views_are_named(tmp_path):
    (file := tmp_path / "views.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match=r"views\.zip is damaged"):
        StoredViews(file)
