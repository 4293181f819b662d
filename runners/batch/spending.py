"""What a run of a metered model costs: the estimate beforehand, the ledger that its workers share, and the bill."""

import logging
import math
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flyproof.agents.metering import REPLIES, Ledger
from flyproof.agents.registry import chat_settings
from flyproof.core.errors import InputError
from flyproof.core.settings import dump_yaml
from flyproof.core.storage import write_file
from flyproof.runners.batch.packing import AgentSource
from flyproof.runners.batch.planning import RunPlan, episode_of
from flyproof.runners.options import ExecutionOptions, RunArguments
from flyproof.runners.records import EpisodeKey
from flyproof.scenarios.reference import Progress

PROMPT = "prompt.yaml"  # in the run's folder

_log = logging.getLogger("flyproof")


@contextmanager
def metering(agent: AgentSource, arguments: RunArguments, execution: ExecutionOptions) -> Iterator[Ledger | None]:
    """None for a policy whose calls are free. What was bought is logged at the end, however the command ends."""
    if not (isinstance(agent, str) and chat_settings(agent)):
        yield None
        return
    if execution.ray:
        raise InputError(
            "An openai:// agent's workers share a budget and a cache on one machine: use --shard, not --ray."
        )
    earlier = [execution.out, arguments.again if arguments.replay else None]
    with tempfile.TemporaryDirectory(prefix="flyproof-", ignore_cleanup_errors=True) as scratch:
        ledger = Ledger.open(Path(scratch), [Path(folder) / REPLIES for folder in earlier if folder])
        try:
            yield ledger
        finally:
            with ledger.account() as spent:
                tokens = f"{spent.prompt_tokens:,} prompt and {spent.reply_tokens:,} reply tokens"
                _log.warning("This command made %s calls to the model, with %s.", f"{spent.calls:,}", tokens)


def announce_calls(
    arguments: RunArguments, plan: RunPlan, keys: Sequence[EpisodeKey], flights: int | None = None
) -> None:
    """By one episode of each scenario. `flights` is how many are flown in all, if not one for each key."""
    from flyproof.agents.vlm.actions import SHORTEST
    from flyproof.agents.vlm.prompt import load_prompt

    settings = chat_settings(arguments.agent)
    assert settings is not None
    prompt, counts, flights = load_prompt(settings.prompt), Counter(key.scenario for key in keys), flights or len(keys)
    good = most = 0.0
    for name, key in {key.scenario: key for key in reversed(keys)}.items():
        saved = plan.read_saved(key)
        episode = (
            saved.load() if saved else episode_of(key, plan.scenarios[key.source], plan.vehicle, arguments.instruction)
        )
        rules = episode.task.rules
        assert rules is not None
        limit, share = rules.duration or rules.time_limit, counts[name] * flights / len(keys)
        seconds = episode.reference.rollout(episode.start, 0.0, Progress(), limit).time[-1]
        good += share * (1 + seconds * prompt.speed / prompt.max_step)  # and one to say stop
        most += share * limit / SHORTEST
    _log.warning(
        "For %s, expect about %s calls to %s if it flies well, and up to about %s if it never stops. "
        "Replies that are kept cost nothing.",
        f"{flights:,} episode{'' if flights == 1 else 's'}",
        _roughly(good),
        settings.model,
        _roughly(most),
    )


def keep_replies(ledger: Ledger, arguments: RunArguments, folder: Path) -> None:
    """Once the run's folder is ours. It also gets the prompt file, whole."""
    from flyproof.agents.vlm.prompt import load_prompt

    settings = chat_settings(arguments.agent)
    assert settings is not None
    ledger.keep_in(folder / REPLIES)
    if not (folder / PROMPT).exists():  # the user may have edited it since
        write_file(folder / PROMPT, dump_yaml(load_prompt(settings.prompt)).encode())


def _roughly(count: float) -> str:
    return f"{round(count, 1 - math.floor(math.log10(max(count, 1)))):,.0f}"
