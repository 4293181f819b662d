"""The whole examination of an agent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from flyproof.agents.plans import Stop, Velocities
from flyproof.agents.validation import plan_fault
from flyproof.runners.doctor import diagnosis
from flyproof.runners.doctor.inputs import depends_on, position_gains
from flyproof.runners.doctor.motions import MOTIONS, OPENING, Direction, fly_motions, motion_episode
from flyproof.runners.doctor.probe import AgentProbe, Answer, Finding
from flyproof.runners.doctor.shadowing import shadow
from flyproof.scenarios.episode import Episode
from flyproof.scenarios.scenario import Scenario, load_scenario, make_episode, scenario_names

BASIC_MOTIONS = {"forward", "translate", "vertical", "rotate"}
MOST_SCENARIOS = 3
PICTURES = ("image", "depth", "cameras", "history")  # the fields of an observation that hold them


def known_scenarios(probe: AgentProbe) -> list[Scenario]:
    """Those to examine it on, if it says that it was trained for others than the probes' motions."""
    trained = probe.card.trained_for
    names = [] if set(trained) >= BASIC_MOTIONS else [name for name in trained if name in scenario_names()]
    return [load_scenario(name) for name in names[:MOST_SCENARIOS]]


def first_episode(scenarios: Sequence[Scenario], opposite: bool = False) -> Episode:
    return (
        make_episode(scenarios[0], 0, "train", opposite=opposite) if scenarios else motion_episode(MOTIONS[0], opposite)
    )


def examine(probe: AgentProbe, scenarios: Sequence[Scenario]) -> Iterator[Finding]:
    """By the motion probes, or with `scenarios` against the expert. Each finding is given as it comes."""
    yield from _by_shadowing(probe, scenarios) if scenarios else _by_probes(probe)
    yield from _inputs(probe, scenarios)


def _by_probes(probe: AgentProbe) -> Iterator[Finding]:
    card, trials = probe.card, fly_motions(probe)
    yield from (trial.finding for trial in trials)
    unflown = [trial.motion.name for trial in trials if isinstance(trial.answers[0].plan, Stop)]
    if len(unflown) == len(trials):
        yield diagnosis.stop_finding("every probe")
        return
    if unflown:
        yield Finding("warn", "stop", f"it stops at its first call in some probes: {', '.join(unflown)}")
    directions = [trial.direction for trial in trials]
    findings = []
    if frame := diagnosis.frame_finding(trials, position_gains(probe, trials[0].episode)):
        findings.append(frame)  # speeds mean nothing until this is put right
    else:
        opening = [[each for each in trial.answers if each.observation.time <= OPENING] for trial in trials]
        speed = float(np.median([max(np.linalg.norm(each.rate[:3]) for each in answers) for answers in opening[:3]]))
        yaw_rate = max(abs(each.rate[3]) for each in opening[3])
        if speed > card.max_speed and diagnosis.gives_the_goal(trials):
            detail = f"wrong rate: it gives the whole motion at once, and so asks for {speed:.0f} m/s (action.period)"
            findings.append(Finding("FAIL", "rate", detail))
        else:
            heeds = sum(way is not None for way in directions[:3]) >= 2, directions[3] is not None
            findings += diagnosis.unit_findings(speed, yaw_rate, card, heeds)
    answers = [answer for trial in trials for answer in trial.answers]
    yield from _conclude(probe, directions, answers, findings)
    if not any(finding.mark == "FAIL" for finding in findings) and (distance := diagnosis.distance_finding(trials)):
        yield distance


def _by_shadowing(probe: AgentProbe, scenarios: Sequence[Scenario]) -> Iterator[Finding]:
    seen = shadow(probe, scenarios)
    agreement = ", ".join(f"{axis} {value:+.2f}" for axis, value in zip(diagnosis.AXES, seen.correlations, strict=True))
    names = ", ".join(scenario.name for scenario in scenarios)
    if not seen.answers:
        yield diagnosis.stop_finding(f"every episode of {names}")
        return
    yield Finding("", "expert", f"correlation with the expert over {len(seen.answers)} plans of {names}: {agreement}")
    directions, findings = seen.directions, []
    if frame := diagnosis.follows_position(position_gains(probe, first_episode(scenarios))):
        findings.append(frame)
        directions = [None] * 4
    else:
        rates = np.array([answer.rate for answer in seen.answers])
        speed, yaw_rate = np.percentile([np.linalg.norm(rates[:, :3], axis=1), np.abs(rates[:, 3])], 90, axis=1)
        expert_turns = np.percentile(np.abs(seen.expert[:, 3]), 90) > 5 * diagnosis.CREEP
        heeds = any(directions[:3]), bool(directions[3] and expert_turns)
        findings += diagnosis.unit_findings(speed, yaw_rate, probe.card, heeds)
    yield from _conclude(probe, directions, seen.answers, findings)


def _conclude(
    probe: AgentProbe, directions: list[Direction | None], answers: Sequence[Answer], findings: list[Finding]
) -> Iterator[Finding]:
    """Adds to `findings` what both examinations look for, and gives them all."""
    card = probe.card
    in_degrees = any(finding.detail.startswith("degrees") for finding in findings)
    if in_degrees and not any(isinstance(answer.plan, Velocities) for answer in answers):
        directions[3] = None  # a heading of many radians may have wrapped round to either side
    findings[:0] = diagnosis.axes_findings(directions)
    if rate := diagnosis.rate_finding(answers, card):
        findings.append(rate)
    faults = (plan_fault(answer.plan, card, answer.observation.odometry) for answer in answers)
    if not any(finding.mark == "FAIL" for finding in findings) and (fault := next(filter(None, faults), None)):
        findings.append(Finding("FAIL", "limits", f"it {fault} (action.period, kind or scale; or max_speed)"))
    yield from findings


def _inputs(probe: AgentProbe, scenarios: Sequence[Scenario]) -> Iterator[Finding]:
    """The image is varied under words that name an object, since "fly forward" needs none."""
    episode = first_episode(scenarios)
    others = [first_episode(scenarios, opposite=True).instruction, MOTIONS[1].words, MOTIONS[2].opposite, ""]
    yield depends_on(probe, "words", episode, [{"instruction": words} for words in others])
    if not probe.card.request.sizes(probe.vehicle):
        yield Finding("warn", "image", "it ignores the image: it asks for none")
        return
    orbit = make_episode(load_scenario("orbit"), 0, "train")
    turned_away = replace(orbit, start=orbit.start._replace(yaw=orbit.start.yaw + 2))
    elsewhere = probe.moments(turned_away, 0.05)[0].observation
    for shown in (episode, orbit):
        seen = probe.moments(shown, 0.05)[0].observation
        variants = (
            seen.with_images(lambda image: image[:, ::-1].copy(), lambda depth: depth[:, ::-1].copy()),
            elsewhere,
            seen.with_images(np.zeros_like),
        )
        changes = [{name: getattr(other, name) for name in PICTURES} for other in variants]
        if (finding := depends_on(probe, "image", shown, changes)).mark == "ok":
            break
    yield finding
