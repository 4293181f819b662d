"""What `flyproof doctor --agent` prints."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import chdir, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from flyproof.agents.agent import AgentUnavailableError
from flyproof.agents.provenance import provenance_of
from flyproof.agents.registry import load_agent
from flyproof.agents.remote import native
from flyproof.agents.remote.agent import RemoteAgent
from flyproof.core.escaping import one_line
from flyproof.core.folders import new_folder
from flyproof.envs import contract
from flyproof.envs.backend import BackendError
from flyproof.envs.backends import choose_backend, make_backend
from flyproof.envs.observation import Observation
from flyproof.runners.agent_calls import AgentFailedError
from flyproof.runners.doctor.examination import examine, first_episode, known_scenarios
from flyproof.runners.doctor.lighting import first_view
from flyproof.runners.doctor.probe import AgentProbe, Finding
from flyproof.runners.user_files import write_png
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.scenario import load_scenario
from flyproof.scenarios.sensors import FORWARD
from flyproof.scenarios.vehicle import load_vehicle

SHOWN_ROWS = 3
SHOWN_TEXT = 200  # characters


def examine_backend(spec: str, vehicle: str | None, out: Path | None, force: bool) -> bool:
    """Print a line for each check, on each of the back end's simulators. False if one failed."""
    choice = choose_backend(spec)
    flown = load_vehicle(vehicle or choice.options.vehicle)
    simulators, failures = choice.options.capacity or 1, 0

    def report(finding: contract.BackendFinding) -> bool:
        print(f"  {'ok' if finding.passed else 'FAIL':4}  {finding.check:14}  {finding.detail}", flush=True)
        return not finding.passed

    for slot in range(simulators):
        print(f"Back end {choice.name}" + (f", simulator {slot + 1} of {simulators}" if simulators > 1 else ""))
        try:
            with closing(choice.make(slot)) as simulator:
                failures += sum(map(report, contract.examine(simulator, flown)))
                finding, image = first_view(simulator, flown)
                failures += report(finding)
                if out or simulator.own_camera:
                    out = out or new_folder("doctor")
                    path = out / (f"episode-{slot + 1}.png" if simulators > 1 else "episode.png")
                    write_png(path, Image.fromarray(image), "doctor", force=force)
                    print(f"Image saved as {path}")
        except BackendError as error:
            print(f"  FAIL  {error}")
            failures += 1
    print(f"{failures} failed: verdicts from this back end cannot be trusted." if failures else "Every check passed.")
    return not failures


def examine_agent(
    spec: str, backend: str, scenario: str | None, out: Path | None, deadline: float, force: bool, vehicle: str | None
) -> bool:
    """Print one exchange and every finding. False if a fault was found."""
    chosen = [load_scenario(scenario)] if scenario else []
    carrier = load_vehicle(vehicle or choose_backend(backend).options.vehicle)
    marks: Counter[str] = Counter()
    home = Path.cwd()
    try:
        agent = load_agent(spec)
        card = agent.card
        print(
            one_line(
                f"Agent {spec}: {card.rate:g} calls a second, latency {card.latency:g} s, executor {card.executor}"
            )
        )
        with chdir(home):  # the agent may have left it
            simulator = make_backend(backend)
        with closing(simulator):
            probe = AgentProbe(agent, simulator, deadline, carrier)
            scenarios = chosen or known_scenarios(probe)
            _print_exchange(probe, first_episode(scenarios), out, home, force)
            print("Findings")
            for finding in examine(probe, scenarios):
                marks[_print_finding(finding)] += 1
    except (AgentFailedError, AgentUnavailableError, BackendError) as error:
        marks[_print_finding(Finding("FAIL", "answers", str(error)))] += 1
    if marks["FAIL"]:
        print(f"{marks['FAIL']} failed: put that right and run this again, or a score will measure the wiring.")
    else:
        print("No wiring fault was found" + (", but see the warnings." if marks["warn"] else "."))
    return not marks["FAIL"]


def _print_finding(finding: Finding) -> str:
    print(f"  {finding.mark:4}  {finding.check:8}  {one_line(finding.detail)}", flush=True)
    return finding.mark


def _print_exchange(probe: AgentProbe, episode: Episode, out: Path | None, home: Path, force: bool) -> None:
    """A second into the flight, so that the state is not all zeros. It is printed even if the agent fails."""
    agent = probe.agent
    moments = probe.moments(episode, 1.05)
    shown, plan = moments[0].observation, None
    try:
        answer = probe.ask(episode, moments, cold=True)[-1]
        shown, plan = answer.observation, answer.plan
    finally:
        hide = provenance_of(agent).secrets.hide
        sections: dict[str, Any] = {"Observation": _summary(shown)}
        if isinstance(agent, RemoteAgent) and agent.wiring is not None:
            sections |= {f"Sent to {agent.address}": agent.exchange[0], "Its reply": agent.exchange[1]}
        if plan is not None:
            sections[f"Plan: {type(plan).__name__}"] = vars(plan)
        for title, content in sections.items():
            print(title)
            for key, value in _leaves(content, ""):
                print(f"  {one_line(key):26}  {_shown(hide(value) if isinstance(value, str) else value)}")
        with chdir(home):
            folder = out or (new_folder("doctor") if shown.cameras else home)
            for name, camera in shown.cameras.items():
                path = folder / ("observation.png" if name == FORWARD else f"observation-{name}.png")
                write_png(path, Image.fromarray(camera.image), "doctor", force=force)
                print(f"Image saved as {path}")


def _summary(observation: Observation) -> dict[str, Any]:
    """Without the truth, the history's contents, or the forward camera a second time."""
    message = native.observation_message(replace(observation, truth=None, history=()))
    parts = message["observation"] | message["sensors"]
    parts["cameras"].pop(FORWARD, None)
    return parts | {"history": [earlier.time for earlier in observation.history] or None}


def _leaves(content: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(content, Mapping):
        for name, value in content.items():
            yield from _leaves(value, f"{key}::{name}" if key else str(name))
    elif content is not None:
        yield key, content


def _shown(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        text = f"{value:.4g}" if isinstance(value, float) else repr(value)
        return text if len(text) <= SHOWN_TEXT else f"{text[:60]}... ({len(text):,} characters)"
    kind = f"{value.dtype} {value.shape}"
    if value.dtype.kind not in "biuf" or value.size == 0:
        return kind
    rows = np.atleast_2d(value.squeeze())
    if rows.ndim > 2 or rows.shape[1] > 32:
        return f"{kind} from {value.min():.4g} to {value.max():.4g}"
    listed = " ".join(
        "[" + ", ".join(f"{number:.4g}" for number in row.round(6) + 0.0) + "]"
        for row in rows[:SHOWN_ROWS].astype(float)
    )
    return f"{kind} {listed}{' ...' if len(rows) > SHOWN_ROWS else ''}"
