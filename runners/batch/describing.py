"""What a worker has loaded, as a run records it."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from flyproof.agents.agent import Agent, AgentCard
from flyproof.agents.gymnasium_policy import GymnasiumPolicy
from flyproof.agents.plugins import is_shipped
from flyproof.agents.provenance import Opened, declared_digests, opened_digests, provenance_of
from flyproof.agents.sources import source_digests
from flyproof.core.hashing import changed_file, digest
from flyproof.envs.backend import Backend
from flyproof.envs.simulation import SIMULATION_VERSION
from flyproof.runners.batch.jobs import Described, WorkerConfig
from flyproof.runners.batch.planning import user_checks, user_modules
from flyproof.runners.batch.warm_up import FirstAnswers
from flyproof.runners.records import AgentInfo
from flyproof.scenarios.checks import CHECKS_VERSION


def describe(
    config: WorkerConfig, agent: Agent, card: AgentCard, backend: Backend, opened: Opened, first: FirstAnswers | None
) -> Described:
    """`opened` is what the agent opened while it loaded and warmed up."""
    given, provenance = config.arguments, provenance_of(agent)
    options, hide = config.backend.options.behaviour(), provenance.secrets.hide
    declared = declared_digests(provenance, opened)
    wraps = "server" in card.details or isinstance(agent, GymnasiumPolicy)  # our class, but somebody else's policy
    is_ours = is_shipped(type(agent).__module__) and not wraps
    usual = asdict(AgentCard())
    settings = {name: value for name, value in asdict(replace(card, description="")).items() if value != usual[name]}
    return Described(
        agent=AgentInfo(
            name=given.agent.partition("?")[0] if "://" in given.agent else given.agent,
            executor=given.executor or card.executor,
            latency=card.latency if given.latency is None else given.latency,
            sees_truth=card.sees_truth,
            trained_for=card.trained_for,
            description=hide(card.description),
            label=hide(card.label),
            training=hide(card.training),
            details=provenance.secrets.hide_within(card.details),
        ),
        weights=f"{hide(str(card.weights)) or 'undeclared'}/{digest(settings, *filter(None, [declared]))}",
        simulator=f"{backend.name}-v{backend.version}/flight-v{SIMULATION_VERSION}"
        + (f"/{digest(options)}" if options else ""),
        checks=checks_fingerprint(user_checks(config.scenarios.values()) + user_modules(config.own_tasks)),
        named=bool(card.weights or card.label) or is_ours,
        files=provenance.secrets.hide_within(declared | opened_digests(provenance, opened)),
        first_answers=first,
    )


def checks_fingerprint(modules: Iterable[str]) -> str:
    """Of our checks, and of the user's own in those modules."""
    sources = [source_digests(module) for module in modules]
    return f"v{CHECKS_VERSION}" + (f"/{digest(sources)}" if sources else "")


def difference_from(found: Described, expected: Described) -> str | None:
    """Why a worker that has `found` may not fly for the run, to follow "A worker loaded"."""
    if file := changed_file(found.files, expected.files):
        return f"another version of the agent's {file} than the run began with"
    names = ("weights", "agent", "simulator", "checks")  # the first one's hash covers the card, and is shorter to read
    name = next((name for name in names if getattr(found, name) != getattr(expected, name)), None)
    return name and f"{name} {getattr(found, name)}, but the run began with {getattr(expected, name)}"
