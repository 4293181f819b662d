"""What browsers do differently, in Chromium and Firefox: keys, narrow screens, storage, files and the clipboard."""

import functools
import json
import threading
from contextlib import closing
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from flyproof.core.errors import InputError
from flyproof.runners import compare, evaluate, read_run
from flyproof.runners.report import write_comparison, write_report
from flyproof.runners.report.review import read_review, review_id
from tests.agents.vlm.standin import StandIn, say

LAPTOP, PHONE = (1366, 700), (390, 800)
FOCUSED = "document.activeElement.dataset.id ?? document.activeElement.id"
OPEN = "document.querySelector('.heading span')?.textContent.slice(2)"


def on_screen(selector):
    return (
        f"(box => box.top >= -1 && box.bottom <= innerHeight)(document.querySelector({selector!r}).getClientRects()[0])"
    )


def test_the_keyboard_reaches_everything_and_back_stays_in_the_report(either, make_run):
    run = make_run("long", [{"outcome": "failed", "scenario": f"task-{number % 40}"} for number in range(120)])
    either.resize(*LAPTOP)
    either.go(write_report(run).as_uri())
    either.press("PageDown")
    either.until("document.querySelector('main').scrollTop > 300")
    either.press("/")
    for _ in range(1 + either.value("document.querySelectorAll('#facets select:not([hidden])').length")):
        either.press("Tab")
    either.until(FOCUSED, "episode-0")
    either.press("ArrowDown", "ArrowDown")
    either.until(FOCUSED, "episode-2")
    either.press("End", "Tab")
    either.until(FOCUSED, "export")
    either.press("Shift+Tab", "Enter")
    either.until(OPEN, "episode-119")
    either.press("Tab")
    either.until("document.activeElement.textContent", "Overview")
    either.press("Escape")
    either.until(OPEN, None)
    either.press("j")
    either.until(OPEN, "episode-0")
    either.value("history.back()")
    either.until("document.querySelector('#overview').hidden", False)


def test_a_phone_shows_what_was_tapped_and_squeezes_nothing(either, flown, tmp_path):
    either.resize(*PHONE)
    either.go(flown.page.as_uri())
    either.until("document.documentElement.scrollWidth <= innerWidth")
    either.click(".faults a")
    either.until(on_screen("#count"))
    either.click(".causes a")
    either.until(OPEN, flown.filmed)
    either.until(on_screen(".verdict"))
    gate = write_comparison(compare(flown.baseline, flown.candidate), tmp_path / "gate.html")
    either.go(f"{gate.as_uri()}#episode={flown.filmed}")
    either.until(OPEN, flown.filmed)
    either.until("document.documentElement.scrollWidth <= innerWidth")
    widths = either.value(
        "[...document.querySelectorAll('.reason, .verdict, .map, .scrubber')].map(e => e.offsetWidth)"
    )
    assert len(widths) > 10 and min(widths) > 280


def test_a_review_is_kept_filtered_exported_and_merged(either, make_run, tmp_path, hostile):
    run = read_run(make_run("run", [{"outcome": "failed"}] * 4, agent=tmp_path.name))
    address = write_report(run.path).as_uri()
    either.resize(*LAPTOP)
    either.go(f"{address}#review=unseen&episode=episode-1")
    either.until(OPEN, "episode-1")
    either.press("s", "j")
    either.until(OPEN, "episode-2")
    either.press("d", "n", *"jd", "Space", "s", "Escape")
    either.texts(".row b", ["episode-0", "episode-2", "episode-3"])
    either.go(f"{address}#review=disputed&q=jd")
    either.texts(".row span", ["disputednoted"])

    (exported := tmp_path / "review.json").write_bytes(either.download("#export"))
    review = read_review(exported)
    assert review.episodes_to_pin(run) == ["episode-2"]
    assert review.episodes["episode-1"].seen and review.episodes["episode-2"].note == "jd s"

    theirs = json.loads(exported.read_text()) | {"episodes": {"episode-2": {"note": hostile}}}
    damaged = theirs | {"episodes": {"episode-0": {"disputed": True}, "episode-3": {"note": 3}}}
    files = {"another run": theirs | {"run": "0"}, "newer": theirs | {"format": 2}, "is damaged": damaged, "not a": []}
    for number, (said, content) in enumerate(
        [*files.items(), ("Imported", theirs), *files.items(), ("Imported", theirs)]
    ):
        (file := tmp_path / f"{number}.json").write_text(json.dumps(content), encoding="utf-8-sig")
        either.choose_file("#review-file", file)
        either.shows("#review-status", said)
    either.click(".row")
    either.until("document.querySelector('textarea')?.value", f"jd s\n{hostile}")
    assert either.value("[window.hacked, document.querySelectorAll('.row').length]") == [None, 1]


def test_a_served_video_seeks_and_its_moment_is_copied(either, flown):
    """Python's server sends no byte ranges."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=flown.candidate.path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            address = f"http://127.0.0.1:{server.server_port}/report.html#episode={flown.filmed}"
            either.resize(*LAPTOP)
            either.go(address)
            either.until("Math.round(10 * document.querySelector('video')?.currentTime)", 20)
            either.press("f")
            either.click(".transport a")
            either.shows(".transport", "Copied")
            either.press("n", "Control+v")
            either.until("document.querySelector('textarea').value", f"{address}&t=4.0")
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"format": 2}, "upgrade Flyproof"),
        ({"kind": "baseline"}, "is not a review"),
        ({"episodes": {"episode-0": {"disputed": "no"}}}, "damaged"),
        ({"run": "0"}, "another run"),
        ({"episodes": {"../x": {"note": "?"}}}, "Unknown episode"),
    ],
)
def test_a_faulty_review_is_refused(change, fault, make_run, tmp_path):
    run = read_run(make_run("run", [{"outcome": "failed"}]))
    review = {"format": 1, "kind": "flyproof review", "run": review_id(run.info), "episodes": {}}
    (file := tmp_path / "review.json").write_text(json.dumps(review | change), encoding="utf-16")
    with pytest.raises(InputError, match=fault):
        read_review(file).episodes_to_pin(run)


def test_a_stored_review_still_fits_its_run():
    formats = Path(__file__).parents[2] / "formats"
    assert read_review(formats / "review-1.json").episodes_to_pin(read_run(formats / "run-1")) == ["vertical-val-0000"]


def test_a_models_prompts_replies_and_points_are_shown(either, tmp_path, hostile):
    replies = [hostile, say("fly", (250, 750), 0.5), say("turn_left"), say("stop")]
    with closing(StandIn(before=replies)) as server:
        run = evaluate(server.url, "navigate", episodes=1, split="val", video="none", workers=0, out=tmp_path / "run")
    either.resize(*PHONE)
    either.go((run.path / "report.html").as_uri() + f"#episode={run.results[0].id}&t=0")
    either.until("document.querySelector('.exchange img').naturalWidth", 512)
    either.until(
        """(([image, point]) => [(point.x + point.width / 2 - image.x) / image.width,
        (point.y + point.height / 2 - image.y) / image.height].map(share => Math.round(100 * share)))
        (['img', '.point'].map(name => document.querySelector('.exchange ' + name).getBoundingClientRect()))""",
        [25, 75],
    )
    either.click(".exchanges nav button:first-child")
    either.texts(".exchange .reply", [hostile])
    either.shows(".exchange", run.results[0].instruction)
    either.shows(".exchange .notice", "could not be read")
    for reply in replies[1:]:
        either.click(".exchanges nav button:last-child")
        either.texts(".exchange .reply", [reply])
    either.click(".exchanges summary")
    either.shows(".exchanges details", "You fly a small drone")
    assert either.value("!window.hacked && document.documentElement.scrollWidth <= innerWidth")
