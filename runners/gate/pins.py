"""Pins in the gate. Each must pass, whatever the baseline did, so no baseline needs to know of them."""

from collections.abc import Iterator

from flyproof.core.errors import InputError
from flyproof.runners.gate.limits import LimitCheck
from flyproof.runners.gate.sides import Pair, Side
from flyproof.runners.gate.wording import counted, listed


def is_of_pins(side: Side) -> bool:
    """A run's episodes are all pins, or none is."""
    return any(each.pin for each in (side.run.info.episodes if side.run else side.marks))


def check_pins(side: Side) -> Iterator[LimitCheck]:
    """One for each pin that failed, or else one for them all."""
    reasons = {result.id: f"{result.cause}: {result.reason}" for result in side.run.results} if side.run else {}
    failed = [mark for mark in side.judged if mark.outcome != "passed"]
    for mark in failed:
        why = reasons.get(mark.id, mark.cause or "no reason is given")[:200]
        yield LimitCheck(f"pin {mark.id}", False, f"Pin {mark.id} must pass, and failed ({why}).")
    if side.judged and not failed:
        yield LimitCheck("pins", True, f"Pins: {len(side.judged):,} of {side.planned:,} passed.")


def conclusion_of(side: Side) -> str:
    failed = [mark.id for mark in side.judged if mark.outcome != "passed"]
    return f"Every pin must pass, and {len(failed):,} of {side.planned:,} failed: {listed(failed)}."


def pinned_pairs(old: Side, new: Side) -> tuple[Pair, ...]:
    """To show side by side. They decide nothing."""
    earlier = {(mark.id, mark.pin): mark for mark in old.judged}
    return tuple(Pair(earlier[mark.id, mark.pin], mark) for mark in new.judged if (mark.id, mark.pin) in earlier)


def dropped(old: Side, new: Side) -> Iterator[str]:
    """Deleting or replacing a pin that fails must not turn the gate green unseen."""
    if not is_of_pins(old):
        yield (
            f"{new.label} is a run of pins, and {old.label} is not. Compare the baseline with a run of its own "
            f"episodes, and add --pins {new.label}."
        )
        return
    held = {each.pin for each in (new.run.info.episodes if new.run else new.marks)}
    absent = [mark.id for mark in old.marks if mark.pin not in held]
    if absent and not (new.run and new.run.info.shard):
        yield (
            f"The candidate lacks {len(absent):,} of the baseline's {counted(len(old.marks), 'pin')}: "
            f"{listed(absent)}. Restore them, or write a new baseline."
        )


def other_policy(candidate: Side, pins: Side) -> Iterator[str]:
    """The pins speak for the candidate only if it flew them, in the same way."""
    if not is_of_pins(pins):
        raise InputError(f"{pins.label} is no run of pins: --pins takes the --out of `flyproof run --suite PINS`.")

    def identity(side: Side) -> dict[str, object]:
        agent, prints = side.info.agent, side.info.fingerprints
        return {
            "weights fingerprint": prints.weights,
            "label": agent.label,
            "server metadata": agent.details.get("server"),
            "executor": agent.executor,
            "latency": agent.latency,
            "ablation": side.info.arguments.ablate,
            "simulator": prints.simulator,
        }

    ours, theirs = identity(candidate), identity(pins)
    if differing := [name for name in ours if ours[name] != theirs[name]]:
        yield (
            f"The pins in {pins.label} were not flown as the candidate was: they differ in {listed(differing)}. "
            "Fly them with the candidate's agent and options."
        )
