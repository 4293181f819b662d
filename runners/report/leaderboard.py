"""Several agents on several suites, in one table."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from flyproof.core.escaping import markdown_text
from flyproof.core.storage import Document, Stored
from flyproof.runners.records import Run, Summary, Tally
from flyproof.runners.records.info import RunHeader
from flyproof.runners.report.tables import PaperTable, Score, as_markdown

LEADERBOARD_AGENTS = (
    "diffwam",
    "diffwam-flash",
    "dreamfly",
    "warefly",
    "script",
    "script-blind",
    "expert",
    "hover",
    "random",
)


class Standing(Stored):
    """One agent on one suite."""

    run: RunHeader
    untrained: list[str]  # the suite's scenarios that the agent's card leaves out
    summary: Summary
    conditions: str = ""  # `Run.conditions`; release 0.2 stored none


class Leaderboard(Document):
    standings: dict[str, dict[str, Standing]]  # by agent, then by suite

    @classmethod
    def of(cls, runs: Mapping[str, Mapping[str, Run]]) -> "Leaderboard":
        def standing(run: Run) -> Standing:
            header = RunHeader(**{name: getattr(run.info, name) for name in RunHeader.model_fields})
            return Standing(run=header, untrained=run.info.untrained, summary=run.summary, conditions=run.conditions)

        return cls(
            standings={agent: {suite: standing(run) for suite, run in row.items()} for agent, row in runs.items()}
        )

    def markdown(self) -> str:
        """Success on each suite, then in each of their scenarios."""
        first = {suite: each for row in self.standings.values() for suite, each in row.items()}
        versions = {
            suite: f" v{each.run.suite_version}" * bool(each.run.suite_version) for suite, each in first.items()
        }
        suites = {suite: f"{suite}{versions[suite]} ({each.summary.planned})" for suite, each in first.items()}
        overall: list[list[str | Score]] = [["Agent", "Flown with", *suites.values()]]
        for agent, row in self.standings.items():
            scores = [_score(row[suite].summary) if suite in row else "not flown" for suite in suites]
            overall.append([agent, _flown_with(row), *scores])
        parts = ["# Leaderboard\n", as_markdown(PaperTable(overall, 2, self._notes()))]
        for suite, standing in first.items():
            if standing.summary.planned < 10 * len(standing.summary.by_scenario):
                continue  # too few of each to say anything
            flown = {agent: row[suite].summary.by_scenario for agent, row in self.standings.items() if suite in row}
            rows: list[list[str | Score]] = [["Scenario", *flown]]
            rows += [[name, *(_score(each[name]) for each in flown.values())] for name in standing.summary.by_scenario]
            parts += [f"## {markdown_text(suite)}\n", as_markdown(PaperTable(rows, 1, [])).rstrip() + "\n"]
        return "\n".join(parts)

    def _notes(self) -> list[str]:
        notes = [
            "Task success in percent, with 95% Wilson intervals that count scenes.",
            "Each suite's episodes are in brackets.",
        ]
        for agent, row in self.standings.items():
            card = next(iter(row.values())).run.agent
            if card.description and card.trained_for:
                notes.append(f"{agent}: {card.description}")
            if untrained := sorted({name for each in row.values() for name in each.untrained}):
                few = len(card.trained_for) < len(untrained)
                how, names = ("trained only", card.trained_for) if few else ("not trained", untrained)
                notes.append(f"{agent} was {how} for {', '.join(names)}.")
        return notes


def _score(tally: Tally) -> Score:
    return Score(tally.success_rate, tally.interval)


def _flown_with(row: Mapping[str, Standing]) -> str:
    """The usual conditions, and what differs on any suite: one may bring a disturbance of its own."""
    conditions = {  # a suite's version heads its column
        suite: (each.conditions or each.run.conditions).removeprefix(f"suite version {each.run.suite_version}, ")
        for suite, each in row.items()
    }
    usual = Counter(conditions.values()).most_common(1)[0][0]
    others = (
        f"on {suite}, {', '.join(part for part in text.split(', ') if part not in usual.split(', ')) or text}"
        for suite, text in conditions.items()
        if text != usual
    )
    return "; ".join([usual, *others])


def folder_name(number: int, given: str) -> str:
    """For a name as it is; for a file or a URL, what is safe of its end, numbered so that no two are the same."""
    safe = re.sub(r"[^\w-]+", "-", Path(given).name)[-40:]
    return given if re.fullmatch(r"[a-z][a-z0-9-]*", given) else f"{number}-{safe}"
