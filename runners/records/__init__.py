"""The run folder: what is in it, and how to read and write it.

run.json            `RunInfo`: what was asked for, and the fingerprints that say what it may be compared with
summary.json        `Summary`
episodes/ID/        `EpisodeRecord`, whose result.json is an `EpisodeResult`

Nothing in it depends on the clock, the number of workers or the order of flying.
"""

from flyproof.runners.records.episode import EpisodeRecord, Setup
from flyproof.runners.records.folder import Run, read_run
from flyproof.runners.records.info import AgentInfo, EpisodeSettings, Fingerprints, Limits, RunInfo
from flyproof.runners.records.rates import Rate
from flyproof.runners.records.result import ConditionResult, EpisodeKey, EpisodeResult, Outcome
from flyproof.runners.records.summary import Summary, Tally, summarise

__all__ = [
    "AgentInfo",
    "ConditionResult",
    "EpisodeKey",
    "EpisodeRecord",
    "EpisodeResult",
    "EpisodeSettings",
    "Fingerprints",
    "Limits",
    "Outcome",
    "Rate",
    "Run",
    "RunInfo",
    "Setup",
    "Summary",
    "Tally",
    "read_run",
    "summarise",
]
