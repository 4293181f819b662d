"""No command replaces a file that it did not write, or anything inside a run, without --force."""

import os
import shutil
from pathlib import Path

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from flyproof.core.errors import InputError
from flyproof.runners.user_files import require_own_png, write_png

FLY = "--scenario rotate --episodes 1 --workers 0"
COMMANDS = {
    "paper/table.tex": "report run --out paper",
    "paper/episodes.csv": "report run --out paper",
    "paper/success-by-scenario.svg": "report run --out paper",
    "paper/notes.md": "compare run run --markdown paper/notes.md",
    "paper/gate.xml": "compare run run --junit paper/gate.xml",
    "paper/gate.html": "compare run run --html paper/gate.html",
    "paper/baseline.json": "baseline run paper/baseline.json",
    "paper/sheet.png": "preview rotate --episodes 1 --out paper/sheet.png",
    "paper/log.png": "score log.csv --task task.yaml --picture paper",
    "paper/table.md": f"sweep --agent expert {FLY} --latency 0,0.1 --executor queue --out paper",
    "paper/leaderboard.md": "leaderboard --agent expert --suite suite.yaml --workers 0 --out paper",
    "run/report.html": "report run",
}


@pytest.fixture(autouse=True)
def project(fake_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fake_run("run", "PPF")
    Path("paper").mkdir()
    Path("log.csv").write_text("t,x,y,z\n0,0,0,1\n2,4,1,1\n4,8,0,1\n")
    Path("task.yaml").write_text("stages: [{check: pass, center: [4, 0], side: left}]")
    Path("suite.yaml").write_text("entries: [{scenario: rotate, count: 1}]")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_users_file_is_kept_and_the_commands_own_is_replaced(flyproof, contents, tmp_path, name):
    words, file = COMMANDS[name].split(), Path(name)
    file.write_text("MINE\n")
    before = contents(tmp_path)
    done = flyproof(*words)
    assert (done.code, done.err.count("\n"), file.name in done.err, "--force" in done.err) == (2, 1, True, True)
    assert contents(tmp_path) == before
    assert flyproof(*words, "--force").code != 2
    assert file.read_bytes() != b"MINE\n"
    assert flyproof(*words).code != 2


@pytest.mark.parametrize("name", ["paper/table.tex", "paper/notes.md", "paper/gate.xml"])
def test_its_own_file_follows_the_run_until_someone_edits_it(flyproof, fake_run, name):
    words, file = COMMANDS[name].split(), Path(name)
    assert flyproof(*words).code == 0
    first = file.read_bytes()
    shutil.rmtree("run")
    fake_run("run", "PPPP")
    assert (flyproof(*words).code, file.read_bytes() != first) == (0, True)
    for edited in (b"% mine\n" + file.read_bytes(), file.read_bytes() + b"mine\n"):
        file.write_bytes(edited)
        assert (flyproof(*words).code, file.read_bytes()) == (2, edited)


def test_nothing_inside_a_run_is_replaced_even_through_a_link(flyproof, contents):
    assert flyproof("compare", "run", "run", "--html", "run/gate.html").code == 0
    assert flyproof("baseline", "run", "run/baseline.json").code == 0
    Path("link.md").symlink_to("run/episodes/orbit-0000/result.json")
    before = contents(Path("run"))
    for command in (
        "compare run run --html run/gate.html",
        "compare run run --junit paper/../run/run.json",
        "compare run run --markdown link.md",
        "baseline run run/baseline.json",
    ):
        done = flyproof(*command.split())
        assert (done.code, "inside the run" in done.err) == (2, True)
    assert contents(Path("run")) == before


def test_two_outputs_cannot_share_a_file_nor_take_an_input(flyproof):
    assert flyproof("compare", "run", "run", "--junit", "gate", "--markdown", "./gate").code == 2
    assert flyproof("baseline", "run", "baseline.json").code == 0
    assert flyproof("compare", "baseline.json", "run", "--markdown", "baseline.json", "--force").code == 2
    assert flyproof("compare", "baseline.json", "run").code == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_empty_file_a_link_and_a_pipe_are_written_through(flyproof):
    Path("summary.md").touch()
    Path("link.md").symlink_to("summary.md")
    assert flyproof("compare", "run", "run", "--markdown", "link.md").code == 0
    assert Path("link.md").is_symlink() and Path("summary.md").read_text().startswith("### Flyproof: pass")
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert flyproof("compare", "run", "run", "--markdown", "pipe").code == 0
        assert pipe.read().startswith("### Flyproof: pass")


def test_a_picture_is_its_commands_own_only_until_it_is_drawn_on():
    path = Path("map.png")
    write_png(path, Image.new("RGB", (8, 8), "white"), "score")
    write_png(path, Image.new("RGB", (8, 8), "red"), "score")
    with pytest.raises(InputError, match="--force"):
        require_own_png(path, "preview")
    with Image.open(path) as image:
        text, edited = PngInfo(), image.copy()
        for key, value in image.text.items():
            text.add_text(key, value)
    edited.putpixel((0, 0), (0, 0, 0))
    edited.save(path, pnginfo=text)
    with pytest.raises(InputError, match="--force"):
        require_own_png(path, "score")


def test_replay_keeps_a_video_that_is_there(flyproof):
    (video := Path("run/episodes/orbit-0000/video.mp4")).write_text("MINE")
    assert (flyproof("replay", "run", "orbit-0000").code, video.read_text()) == (0, "MINE")
