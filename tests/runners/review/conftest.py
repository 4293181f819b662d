import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from flyproof.agents.agent import AgentCard
from flyproof.agents.baselines import Expert
from flyproof.agents.plans import Stop, Velocities
from flyproof.runners import evaluate
from flyproof.runners.options import RunArguments
from flyproof.runners.records import AgentInfo, EpisodeKey, EpisodeResult, Fingerprints, RunInfo
from flyproof.runners.report import write_report
from flyproof.runners.video import write_video
from tests.runners.review import browsers

HOSTILE = (
    """=1+1 </script><script>window.hacked=1</script><img src=x onerror="window.hacked=1"> "it's" | 5% $x_1$ {{7*7}}"""
)
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Quitter(Expert):
    """Flies well, but soon gives up on every seed but 0. With its braking, such a flight lasts four seconds."""

    card = AgentCard(sees_truth=True, rate=5, description=f"Gives up. {HOSTILE}")

    def reveal(self, episode, pose):
        super().reveal(episode, pose)
        self.quits = episode.seed > 0

    def act(self, observation):
        if not self.quits or observation.time < 1.35:
            return super().act(observation)
        return Stop(notes={"why": HOSTILE}) if observation.time > 3.35 else Velocities(np.zeros((1, 4)), period=0.2)


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def flown(tmp_path_factory):
    """Two real runs of three episodes. The candidate fails seeds 1 and 2, and only seed 1 is filmed."""
    folder = tmp_path_factory.mktemp("flown")
    options = {"episodes": 3, "split": "val", "instruction": HOSTILE, "video": "none", "workers": 0}
    baseline = evaluate("expert", "traverse", out=folder / "base line #1", **options)
    candidate = evaluate(Quitter, "traverse", out=folder / "candidate", **options)
    passed, filmed, unfilmed = (result.id for result in candidate.results)
    assert [result.outcome for result in baseline.results] == ["passed"] * 3
    assert [result.outcome for result in candidate.results] == ["passed", "failed", "failed"]
    for run in (baseline, candidate):
        write_video(run.record(filmed).path)
    page = write_report(candidate.path)
    return SimpleNamespace(
        baseline=baseline, candidate=candidate, page=page, passed=passed, filmed=filmed, unfilmed=unfilmed
    )


@pytest.fixture
def candidate_copy(flown, tmp_path):
    return shutil.copytree(flown.candidate.path, tmp_path / "copy")


@pytest.fixture
def make_run(tmp_path):
    """Writes a run with verdicts but no flights. Each episode is a dict of result fields, or None if unflown."""

    def make(name, episodes, agent="policy", latency=0.0, **arguments):
        folder, keys = tmp_path / name, []
        for index, fields in enumerate(episodes):
            key = {"id": f"episode-{index}", "scenario": "orbit", "split": "val", "seed": index} | (fields or {})
            key["source"] = key["scenario"]
            keys.append(EpisodeKey(**key))
            if fields is not None:
                (folder / "episodes" / key["id"]).mkdir(parents=True)
                (folder / "episodes" / key["id"] / "result.json").write_bytes(EpisodeResult(**key).encode())
        info = RunInfo(
            arguments=RunArguments(agent=agent, scenario="orbit", **arguments),
            agent=AgentInfo(name=agent, executor="queue", latency=latency),
            backend="bullet",
            fingerprints=Fingerprints(suite="1", checks="1", simulator="1", weights="1"),
            episodes=keys,
        )
        folder.mkdir(exist_ok=True)
        (folder / "run.json").write_bytes(info.encode())
        return folder

    return make


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {names[0]} on PATH")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def either(request, tmp_path_factory):
    """Each browser in turn, as a `browsers.Browser`."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "firefox":
        with browsers.firefox(program("firefox", "firefox-esr"), folder) as driver:
            yield driver
    else:
        page = request.getfixturevalue("browser").new_page()
        yield browsers.Chromium(page, folder)
        page.close()


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a page from disk. The test fails if the page logs an error or asks for anything that is not a file."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    page.set_default_timeout(120_000)  # a busy machine starves the browser
    page.faults = []
    page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or page.faults.append(request.url))

    def go(path, fragment=""):
        page.goto(path.as_uri() + fragment)
        return page

    yield go
    page.close()
    assert page.faults == []
