"""Getting the user's agent to the workers."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cloudpickle

from flyproof.agents.agent import Agent
from flyproof.agents.provenance import Provenance, provenance_of
from flyproof.agents.registry import load_agent, make_agent
from flyproof.core.errors import InputError

AgentSource = str | Agent | type[Agent]


def agent_name(agent: AgentSource) -> str:
    """What `--agent` would be given for it."""
    if isinstance(agent, str):
        return agent
    kind = _class_of(agent)
    if not issubclass(kind, Agent):
        raise InputError(f"An agent is a name, an Agent or a subclass of Agent, not {agent!r}.")
    return f"{kind.__module__}:{kind.__qualname__}"


def agent_maker(agent: AgentSource) -> Callable[[int], Agent]:
    """What a worker calls, with its slot, to get the agent."""
    return partial(load_agent, agent) if isinstance(agent, str) else partial(_instance, agent)


def pack_agent(agent: AgentSource) -> bytes:
    """`agent_maker`, pickled. A class from a script, notebook or test file travels with its code."""
    module = None if isinstance(agent, str) else sys.modules.get(_class_of(agent).__module__)
    by_value = module is not None and not importable(module.__name__)
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(agent_maker(agent))
    except Exception as error:
        raise InputError(
            f"Agent {agent_name(agent)} cannot be copied to a worker ({error}): give its class, or use workers=0."
        ) from error
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)


def importable(module: str) -> bool:
    """Whether a fresh process would find it. `find_spec` alone says yes to anything that is loaded already."""
    package = module.partition(".")[0]
    found = any(finder.find_spec(package, None) for finder in sys.meta_path)
    # Only pytest can load what pytest has rewritten under a name of its own choosing.
    return found and "@pytest_ar" not in vars(sys.modules[module])


def _class_of(agent: Agent | type[Agent]) -> type[Agent]:
    return agent if isinstance(agent, type) else type(agent)


def _instance(agent: Agent | type[Agent], slot: int) -> Agent:
    name, module = agent_name(agent), _class_of(agent).__module__
    if isinstance(agent, type):
        made = make_agent(name, agent, {}, Provenance(folders=(Path.cwd(),)))
    else:
        made = make_agent(name, lambda: agent, {}, provenance_of(agent))
    # A worker gets a class from a script or notebook without its file.
    has_file = module != "__main__" and module in sys.modules and importable(module)
    replace(provenance_of(made), modules=(module,) if has_file else ()).attach(made)
    return made
