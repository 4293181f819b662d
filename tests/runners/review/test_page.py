"""report.html and the comparison page, in headless Chromium."""

import re
import shutil
import time

import numpy as np
import pytest

from flyproof.cli.main import main
from flyproof.runners import compare
from flyproof.runners.gate import write_baseline
from flyproof.runners.report import write_comparison, write_report
from flyproof.runners.report.detail import DETAIL

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)

VIDEO_TIMES = "[...document.querySelectorAll('video')].map(video => video.currentTime)"


def drone_positions(page):
    transforms = page.locator("g:has(> .drone)").evaluate_all("all => all.map(g => g.getAttribute('transform'))")
    return [np.array(re.match(r"translate\((\S+) (\S+)\)", each).groups(), dtype=float) / 100 for each in transforms]


def flown_to(flight, moment):
    return pytest.approx([np.interp(moment, flight.time, axis) for axis in flight.position.T[:2]], abs=0.03)


def scrub(page, share):
    scrubber = page.locator(".scrubber")
    scrubber.click(position={"x": share * scrubber.bounding_box()["width"], "y": 40})


def videos_reach(page, moment):
    page.wait_for_function(
        "moment => [...document.querySelectorAll('video')].every(video => video.readyState > 1 && !video.seeking"
        " && Math.abs(video.currentTime - Math.min(moment, video.duration)) < 0.06)",
        arg=moment,
    )


def listed(page):
    return page.locator(".row b")


def test_the_overview_gives_the_score_with_its_conditions(flown, visit):
    page = visit(flown.page)
    expect(page.locator("header")).to_contain_text("1/3 = 33.3% (6.1% to 79.2%)")
    expect(page.locator("header")).to_contain_text("latency 0 s, executor queue, back end bullet, sees the simulator's")
    expect(page.locator(".rates tr").nth(1)).to_contain_text(re.compile(r"traverse\s+1/3\s+33.3%\s+6.1 to 79.2%"))
    expect(listed(page)).to_have_text([flown.filmed, flown.unfilmed, flown.passed])
    page.locator(".causes a").first.click()
    expect(page.locator(".heading")).to_contain_text(flown.filmed)
    expect(listed(page)).to_have_text([flown.filmed, flown.unfilmed])
    page.go_back()
    expect(page.locator("#overview")).to_be_visible()


def test_an_episode_opens_shortly_before_its_failure_and_plays(flown, visit):
    record = flown.candidate.record(flown.filmed)
    page = visit(flown.page, f"#episode={flown.filmed}")
    expect(page.locator("output.time")).to_have_text("2.0 / 4.0 s")
    videos_reach(page, record.result.failed_at - 2)
    expect(page.locator(".verdict")).to_contain_text(record.result.reason)
    assert page.locator(".command code").text_content() == flown.candidate.info.command_for(record.result)
    for part in (".reference", ".outline", ".proposal", ".failure", ".footprints polygon"):
        expect(page.locator(f".map {part}").first).to_be_attached()
    page.keyboard.press("Space")
    expect(page.locator("output.time")).to_have_text("4.0 / 4.0 s")
    assert page.evaluate("document.querySelector('video').played.end(0)") > 3.5
    assert drone_positions(page)[0] == flown_to(record.flight, 4.0)
    expect(page.locator(".play")).to_have_text("Play")


def test_seeking_moves_the_video_the_map_and_the_margins(flown, visit):
    flight = flown.candidate.record(flown.filmed).flight
    page = visit(flown.page, f"#episode={flown.filmed}")
    margins = set()
    for moment in (3.6, 0.4):
        scrub(page, moment / 4)
        videos_reach(page, moment)
        assert drone_positions(page)[0] == flown_to(flight, moment)
        margins.add(tuple(page.locator(".lane output").all_text_contents()))
    assert len(margins) == 2


def test_the_timeline_plays_without_a_video(flown, visit):
    page = visit(flown.page, f"#episode={flown.unfilmed}&t=3.4")
    expect(page.locator("output.time")).to_have_text("3.4 / 4.0 s")
    expect(page.locator("video")).to_have_count(0)
    expect(page.locator(".no-video")).to_contain_text(f"flyproof replay . {flown.unfilmed}")
    page.locator(".play").click()
    expect(page.locator("output.time")).to_have_text("4.0 / 4.0 s")
    assert drone_positions(page)[0] == flown_to(flown.candidate.record(flown.unfilmed).flight, 4.0)


def test_the_keyboard_steps_through_episodes_and_time(flown, visit):
    page = visit(flown.page)
    for key, episode in (
        ("j", flown.filmed),
        ("j", flown.unfilmed),
        ("j", flown.passed),
        ("j", flown.passed),
        ("k", flown.unfilmed),
    ):
        page.keyboard.press(key)
        expect(page.locator(".heading")).to_contain_text(episode)
        assert page.url.endswith(f"#episode={episode}")
    for key, shown in (("ArrowRight", "2.1"), ("Shift+ArrowLeft", "1.1"), ("f", "4.0")):
        page.keyboard.press(key)
        expect(page.locator("output.time")).to_have_text(f"{shown} / 4.0 s")
    page.keyboard.press("Escape")
    expect(page.locator("#overview")).to_be_visible()
    page.keyboard.type(f"/{flown.passed}\n")
    expect(listed(page)).to_have_text([flown.passed])
    expect(page.locator(".verdict")).to_contain_text("Every condition held")


def test_a_link_restores_the_filters_the_episode_and_the_moment(flown, visit):
    page = visit(flown.page)
    page.select_option("select[name=status]", "failed")
    listed(page).nth(1).click()
    scrub(page, 0.25)
    address = page.get_by_text("Link to this moment").evaluate("link => link.href")
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("output.time")).to_have_text("1.0 / 4.0 s")
    expect(page.locator("[aria-current] b")).to_have_text(flown.unfilmed)
    expect(page.locator("#count")).to_have_text("2 of 3 episodes")
    expect(visit(flown.page, "#episode=nope").locator("#episode")).to_contain_text("There is no episode “nope”")


def test_users_text_stays_text(flown, visit, make_run, hostile):
    page = visit(flown.page, f"#episode={flown.filmed}&t=4")
    expect(page.locator(".heading h2")).to_have_text(hostile)
    expect(page.locator(".plan-now")).to_contain_text(hostile)
    expect(page.locator(".description")).to_contain_text(hostile)
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]

    texts = dict.fromkeys(("scenario", "family", "cause", "cause_subject", "reason"), hostile)
    run = make_run("run", [{"outcome": "failed", "tags": [hostile], **texts}, {"outcome": "passed"}], agent=hostile)
    page = visit(write_report(run))
    page.locator(".causes .chip").click()
    expect(page.locator(".row em")).to_have_text([hostile])
    assert hostile in page.title()
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_every_grouping_filters_the_list(visit, make_run):
    hit = {"outcome": "failed", "cause": "collision", "endpoint_success": True}
    episodes = [
        {"outcome": "passed", "family": "Near", "tags": ["dim", "far"], "endpoint_success": True},
        {"outcome": "passed", "family": "Near", "seed": 0, "opposite": True, "endpoint_success": False},
        {**hit, "cause_subject": "rack 7", "family": "Far", "scenario": "land", "disturbance": {"wind": 3}},
        {**hit, "cause_subject": "rack 12", "family": "Far", "tags": ["dim"]},
    ]
    page = visit(write_report(make_run("run", episodes)))
    expect(page.locator(".tile").nth(2)).to_contain_text("1 of 1 pairs passed under both")
    links = {
        "land": [2],
        "Near": [0, 1],
        "dim": [3, 0],
        "wind=3": [2],
        "rack 2": [2, 3],
        "2 of them failed the task": [2, 3],
    }
    for text, found in links.items():
        page.locator("#overview").get_by_role("link", name=text, exact=True).click()
        expect(listed(page)).to_have_text([f"episode-{index}" for index in found])
    visit(write_report(make_run("pair", episodes)), "#episode=episode-0").get_by_text("Opposite instruction").click()
    expect(page.locator(".heading")).to_contain_text("episode-1")


def test_a_partial_or_incomplete_run_says_so(visit, make_run):
    error = {"outcome": "error", "cause": "worker died", "reason": "it was killed"}
    page = visit(write_report(make_run("run", [{"outcome": "passed"}, error, None])))
    expect(page.locator("header")).to_contain_text(re.compile(r"1/1 = .*Partial", re.DOTALL))
    expect(page.locator(".notice")).to_contain_text(["2 of its 3 episodes have been flown", "got no verdict"])
    page.get_by_role("link", name="worker died").click()
    expect(page.locator("#episode")).to_contain_text(re.compile("it was killed.*No flight was recorded"))
    page = visit(write_report(make_run("empty", [None])))
    page.keyboard.press("j")
    expect(page.locator(".notice")).to_contain_text("0 of its 1 episodes")


def test_replay_adds_a_video_to_a_moved_run(flown, candidate_copy, visit):
    detail = candidate_copy / "episodes" / flown.unfilmed / DETAIL
    made_in_flight = detail.read_text()
    detail.unlink()
    with pytest.raises(SystemExit, match="0"):
        main(["replay", str(candidate_copy), flown.unfilmed])
    assert len(detail.read_text()) == pytest.approx(len(made_in_flight), rel=0.02)
    page = visit(candidate_copy / "report.html", f"#episode={flown.unfilmed}")
    expect(page.locator("video")).to_be_visible()
    videos_reach(page, 2.0)


def test_a_page_without_its_folder_says_what_is_missing(flown, visit, tmp_path):
    page = visit(shutil.copy(flown.page, tmp_path / "alone.html"), f"#episode={flown.filmed}")
    expect(page.locator("#episode")).to_contain_text("The page needs its run folder beside it")
    assert all("ERR_FILE_NOT_FOUND" in fault for fault in page.faults)
    page.faults.clear()


def test_a_damaged_flight_says_which_file(flown, candidate_copy, visit):
    folder = candidate_copy / "episodes" / flown.unfilmed
    (folder / DETAIL).unlink()
    (folder / "scene.npz").write_bytes(b"")
    page = visit(write_report(candidate_copy), f"#episode={flown.unfilmed}")
    expect(page.locator("#episode .notice")).to_contain_text("scene.npz is damaged")
    page.keyboard.press("k")
    expect(page.locator(".facts")).to_contain_text("because the policy stopped")


def test_baseline_and_candidate_play_in_step(flown, visit, tmp_path):
    flights = [run.record(flown.filmed).flight for run in (flown.baseline, flown.candidate)]
    page = visit(write_comparison(compare(flown.baseline, flown.candidate), tmp_path / "gate.html"))
    expect(page.locator(".row em")).to_have_text(["worse", "worse", "both passed"])
    page.get_by_text("Step through them").click()
    expect(page.locator(".verdict .badge")).to_have_text(["passed", "failed"])
    videos_reach(page, 2.0)
    page.keyboard.press("Space")
    page.wait_for_function(f"{VIDEO_TIMES}.every(time => time > 2.3)")
    page.keyboard.press("Space")

    page.select_option("[aria-label=Speed]", "0.25")
    scrub(page, 0.01)
    page.locator(".play").click()
    page.evaluate("document.querySelectorAll('video')[1].currentTime = 3")  # as if its decoder had lost its place
    page.wait_for_function(f"(([old, now]) => old > 0.3 && old < 2.5 && Math.abs(old - now) < 0.15)({VIDEO_TIMES})")

    late = (4 + flights[0].time[-1]) / 2  # the candidate has stopped, and holds its last frame
    scrub(page, late / flights[0].time[-1])
    videos_reach(page, late)
    assert drone_positions(page) == [flown_to(flight, late) for flight in flights]


def test_a_baseline_file_shows_its_verdict_beside_the_candidates_flight(flown, visit, tmp_path):
    write_baseline(flown.baseline, tmp_path / "baseline.json")
    comparison = compare(tmp_path / "baseline.json", flown.candidate)
    page = visit(write_comparison(comparison, tmp_path / "gate.html"), f"#episode={flown.filmed}")
    expect(page.locator(".flight").first).to_contain_text(re.compile("passed.*Only the verdict is kept"))
    expect(page.locator("video")).to_have_count(1)
    videos_reach(page, 2.0)
    both_files = compare(tmp_path / "baseline.json", tmp_path / "baseline.json")
    page = visit(write_comparison(both_files, tmp_path / "files.html"), f"#episode={flown.filmed}")
    expect(page.locator(".verdict .badge")).to_have_text(["passed", "passed"])


def test_runs_that_cannot_be_compared_give_the_grounds(flown, visit, make_run, tmp_path):
    page = visit(write_comparison(compare(flown.baseline, make_run("other", [None])), tmp_path / "gate.html"))
    expect(page.locator(".grounds")).to_contain_text(re.compile("Not comparable.*--instruction is", re.DOTALL))


def test_the_tiles_the_faults_and_the_filters_all_count_alike(visit, make_run):
    def broken(name, reason, **fields):
        measured = dict.fromkeys(("value", "limit", "margin", "time"))
        return {"name": name, "passed": False, "unit": "", "reason": reason, **measured, **fields}

    late = broken("coverage", "went a third of the way", stage=0, check="orbit")
    never = broken("distance", "its turn never came", stage=1, check="reach")
    episodes = [
        {"outcome": "passed", "scenario": "good"},
        {"outcome": "failed", "cause": "collision", "collision": True, "close_call": True},
        {"outcome": "failed", "cause": "look-alike", "collision": True, "conditions": [late, never]},
        {"outcome": "passed", "unjudged": ["braking: the flight ends at Stop"]},
    ]
    episodes[2]["completed"] = [None, None]
    page = visit(write_report(make_run("run", episodes)))
    expect(page.locator(".rates td:first-child")).to_have_text(["orbit", "good"])
    expect(page.locator(".faults .chip")).to_have_text(["collision 2", "close call 1", "orbit: coverage 1"])
    for text, found in {"List them": [1, 2], "1 episode": [3], "Close calls with people: 1": [1]}.items():
        page.locator("#overview").get_by_role("link", name=text, exact=True).click()
        expect(listed(page)).to_have_text([f"episode-{index}" for index in found])
    expect(page.locator("select[name=status] option")).to_have_text(["Outcome", "failed (1)", "passed (0)"])
    expect(page.locator("select[name=fault] option").nth(2)).to_have_text("collision (2)")
    page.get_by_text("Clear filters").click()
    for words, found in (("third of the way", 2), ("close call", 1), ("braking", 3)):
        page.fill("#search", words)
        expect(listed(page)).to_have_text([f"episode-{found}"])
    page.keyboard.press("Enter")
    expect(page.locator(".unjudged")).to_have_text("Not judged. braking: the flight ends at Stop")


def test_a_finding_lists_its_failures(visit, make_run):
    good, bad = {"outcome": "passed", "instruction": "Go to red"}, {"outcome": "failed", "instruction": "Go to violet"}
    page = visit(write_report(make_run("run", [good] * 20 + [bad] * 8 + [good | {"outcome": "failed"}])))
    expect(page.locator(".findings tr").nth(1)).to_contain_text("8/8 = 100.0%")
    page.get_by_role("link", name='the instruction says "violet"').click()
    expect(listed(page)).to_have_text([f"episode-{index}" for index in range(20, 28)])


def test_the_speed_is_kept_and_figures_have_units_and_the_theme_follows_the_system(flown, visit):
    page = visit(flown.page, f"#episode={flown.unfilmed}")
    page.select_option("[aria-label=Speed]", "2")
    page.get_by_role("button", name="Previous").click()
    expect(page.locator("video")).to_have_js_property("playbackRate", 2)
    expect(page.locator("[aria-label=Speed]")).to_have_value("2")
    expect(page.locator("dt:text-is('navigation error') + dd")).to_have_text(re.compile(r"^[\d.]+ m$"))
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")


def test_a_lost_video_is_explained_in_its_place(flown, candidate_copy, visit):
    (candidate_copy / "episodes" / flown.filmed / "video.mp4").unlink()
    page = visit(candidate_copy / "report.html", f"#episode={flown.filmed}")
    expect(page.locator(".flight .no-video")).to_contain_text(re.compile("video.mp4 is missing.*flyproof replay"))
    page.faults[:] = [fault for fault in page.faults if "ERR_FILE_NOT_FOUND" not in fault]


def test_a_comparison_has_one_scale_and_shows_where_the_flights_part(flown, visit, tmp_path):
    full, short = (run.record(flown.filmed).flight for run in (flown.baseline, flown.candidate))
    page = visit(write_comparison(compare(flown.baseline, flown.candidate), tmp_path / "gate.html"))
    page.keyboard.press("j")
    expect(page.locator(".map .other")).to_have_count(2)
    page.get_by_text("To where they part").click()
    assert np.linalg.norm(drone_positions(page)[0] - short.position[-1, :2]) == pytest.approx(0.55, abs=0.15)
    page.locator(".map > svg").first.drag_to(page.locator(".map > svg").first, target_position={"x": 20, "y": 20})
    assert len(set(page.locator(".map > svg").evaluate_all("all => all.map(map => map.getAttribute('viewBox'))"))) == 1
    ends = page.locator(".map .other").evaluate_all("all => all.map(line => [...line.points].at(-1).x / 100)")
    assert ends == pytest.approx([short.position[-1, 0], full.position[-1, 0]], abs=0.01)


def test_a_value_that_only_the_baseline_has_stays_in_its_column(flown, candidate_copy, visit, tmp_path):
    detail = candidate_copy / "episodes" / flown.filmed / DETAIL
    detail.write_text(detail.read_text().replace('"margins":', '"margins":[],"unused":'))
    gate = write_comparison(compare(flown.baseline, candidate_copy), tmp_path / "gate.html")
    page = visit(gate, f"#episode={flown.filmed}&t=1")
    expect(page.locator(".lane").nth(1).locator("output")).to_have_text([re.compile(r"\d"), ""])


@pytest.mark.parametrize("count", [300, pytest.param(10_000, marks=pytest.mark.heavy)])
def test_a_long_run_keeps_only_the_rows_in_sight(count, flown, visit, make_run):
    """With `-m heavy -s`, this prints the figures of docs/reference/reports.md."""
    kinds = [result.model_dump(exclude={"id", "seed", "source"}) for result in flown.candidate.results]
    run = make_run("long", [kinds[index % 3] | {"scenario": f"task-{index % 20}"} for index in range(count)])
    started = time.process_time()
    path = write_report(run)
    writing = time.process_time() - started
    page = visit(flown.page)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_ms():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return round(1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    visit(path)
    spent = [cpu_ms()]
    for text, found in (("script", count), ("episode-299", 1 if count < 2990 else 11), ("", count)):
        page.fill("#search", text)
        expect(page.locator("#count")).to_contain_text(re.compile(f"^{found:,} "))
        spent.append(cpu_ms())
    print(f"\n{count} episodes: {path.stat().st_size / 1e6:.1f} MB, written in {writing:.1f} CPU s")
    print(f"CPU ms of the page's main thread: load {spent[0]}, searches {np.diff(spent)}")
    expect(page.locator("#count")).to_have_text(f"{count:,} episodes")
    page.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(listed(page).last).to_have_text(f"episode-{(count - 1) // 3 * 3}")
    assert listed(page).count() < 40
