"""JUnit XML, which CI systems show as test results."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from flyproof.core.escaping import xml_text
from flyproof.runners.records.folder import Run

Fault = Literal["failure", "error", "skipped"]


class Case(NamedTuple):
    """One test."""

    group: str
    name: str
    fault: Fault | None = None
    message: str = ""
    detail: str = ""
    time: float = 0.0  # simulated s of flight, since a run folder holds no wall-clock time


def encode_junit(name: str, cases: Iterable[Case]) -> bytes:
    """A test suite for each group."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.group].append(case)
    root = _counted("testsuites", name, [case for group in groups.values() for case in group])
    for group, members in groups.items():
        root.append(suite := _counted("testsuite", group, members))
        for case in members:
            names = {"classname": xml_text(group), "name": xml_text(case.name)}
            test = ElementTree.SubElement(suite, "testcase", names, time=f"{case.time:.3f}")
            if case.fault:
                ElementTree.SubElement(test, case.fault, message=xml_text(case.message)).text = xml_text(case.detail)
            elif case.detail:
                ElementTree.SubElement(test, "system-out").text = xml_text(case.detail)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"


def run_junit(run: Run) -> bytes:
    """A test for each episode. One that was never flown is an error, so a partial run cannot look green."""
    results = {result.id: result for result in run.results}
    cases = []
    for key in run.info.episodes:
        result = results.get(key.id)
        if result is None:
            cases.append(Case(key.scenario, key.id, "error", "not flown: the run is partial"))
        elif result.outcome == "passed":
            cases.append(Case(key.scenario, key.id, time=result.duration or 0.0))
        else:
            detail = f"Instruction: {result.words}\n" if result.instruction else ""
            detail += f"Fly it again: {run.info.command_for(key)}"
            message = f"{result.cause}: {result.reason}"
            fault: Fault = "failure" if result.outcome == "failed" else "error"
            cases.append(Case(key.scenario, key.id, fault, message, detail, result.duration or 0.0))
    return encode_junit(f"{run.info.agent.name} ({run.conditions})", cases)


def _counted(tag: str, name: str, cases: list[Case]) -> ElementTree.Element:
    faults = Counter(case.fault for case in cases)
    counts = {"tests": len(cases), "failures": faults["failure"], "errors": faults["error"]}
    if tag == "testsuite":  # the usual schema has no such count on the root
        counts["skipped"] = faults["skipped"]
    attributes = {"name": xml_text(name)} | {kind: str(count) for kind, count in counts.items()}
    return ElementTree.Element(tag, attributes, time=f"{sum(case.time for case in cases):.3f}")
