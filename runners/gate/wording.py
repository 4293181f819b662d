"""The gate's grounds, as sentences. "Worse" is kept for `Pair.worse`, so that every count of it agrees."""

from collections.abc import Sequence

from flyproof.runners.gate.paired import GateDecision, PairedTest

NAMED = 3  # of a longer list


def counted(count: int, noun: str) -> str:
    """Such as "1 episode" or "2 episodes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """The first few."""
    return ", ".join(names[:NAMED]) + (f" and {len(names) - NAMED:,} more" if len(names) > NAMED else "")


def new_incidents(test: PairedTest) -> str:
    """Such as "2 new collisions and 1 new close call"; empty if the row's episodes have none."""
    kinds = ((test.new_collisions, "new collision"), (test.new_close_calls, "new close call"))
    return " and ".join(counted(count, noun) for count, noun in kinds if count)


def charges(objecting: Sequence[PairedTest]) -> str:
    """Every objecting row in a few words, for the closing line."""
    return f"It does not pass because {'; '.join(map(_charge, objecting))}."


def offset(test: PairedTest) -> str:
    """For a safety row that passed although some of its episodes broke."""
    return (
        f"{test.name.capitalize()} went from {test.baseline} to {test.candidate}, but are new in {listed(test.broken)}."
    )


def objection(test: PairedTest, is_scenario: bool) -> str:
    """An objecting row's figures, and what would settle it."""
    if test.verdict is GateDecision.REGRESSION:
        return f"{_change(test)} (p = {test.p_value:.2g})."
    needed = test.episodes_needed if test.alpha else None
    of_it = " of it" if is_scenario else ""
    settle = f" At these rates about {needed:,} episodes{of_it} on each side would settle it." if needed else ""
    if is_scenario:
        return f"{_change(test)}. That may be chance, but gains elsewhere do not make up for it.{settle}"
    if test.safety and test.rose:
        return (
            f"{_change(test)}. That may be chance, but a rise never passes: fix those episodes, or accept them by "
            f"writing the baseline again.{settle}"
        )
    advice = settle or (
        f" It sits on the tolerance, where more episodes help only if the rates shift: try {4 * test.episodes:,}."
    )
    way = "rise" if test.safety else "drop"
    return f"{_change(test)}; the {way} could be up to {test.upper_bound * 100:.1f} points.{advice}"


def passed(test: PairedTest) -> str:
    """For the row of task success."""
    if test.worse == 0 and new_incidents(test):
        return f"None of {counted(test.episodes, 'episode')} newly fails."
    if test.worse == 0:
        return f"No verdict {'got worse' if test.better else 'changed'} in {counted(test.episodes, 'episode')}."
    bound = f"the drop is at most {test.upper_bound * 100:.1f} points, within the tolerance of {test.tolerance * 100:g}"
    return f"{_change(test)}; {bound}."


def _charge(test: PairedTest) -> str:
    if test.safety:
        way = "rose" if test.candidate > test.baseline else "went"
        charge = f"{test.name} {way} from {test.baseline} to {test.candidate} (new in {listed(test.broken)})"
        return charge if test.rose else f"{charge}, which leaves room for a rise"
    way = "collapsed" if test.collapsed else "fell" if test.drop > 0 else "went"
    charge = f"{test.name} {way} from {test.baseline}/{test.episodes} to {test.candidate}/{test.episodes}"
    return charge if test.drop > test.tolerance else f"{charge}, which leaves room for a drop beyond the tolerance"


def _change(test: PairedTest) -> str:
    before, now = test.baseline / test.episodes, test.candidate / test.episodes
    changes = f"{test.worse} of {test.episodes} episodes broken and {test.better} fixed"
    if test.scenes.total < test.episodes:
        changes += f", which is {test.scenes.worse} of {test.scenes.total} scenes broken and {test.scenes.better} fixed"
    return f"{test.name}: from {before:.1%} to {now:.1%}, with {changes}"
