"""Finding an agent from what the user typed."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from flyproof.agents.agent import Agent
from flyproof.agents.cards import card_fault
from flyproof.agents.files import Header, is_agent_file, options_hash, read_options, required_options
from flyproof.scenarios.errors import InputError, unknown_name
from flyproof.scenarios.files import load_yaml

if TYPE_CHECKING:
    from flyproof.agents.remote.settings import ServerSettings

PLUGIN_PREFIX = "flyproof_plugin_"  # of the module made from a user's file

_SHIPPED = {
    "diffwam": "flyproof.agents.diffwam.agent:DiffWam",
    "diffwam-flash": "flyproof.agents.diffwam.agent:DiffWamFlash",
    "dreamfly": "flyproof.agents.dreamfly.agent:DreamFly",
    "expert": "flyproof.agents.baselines:Expert",
    "hover": "flyproof.agents.baselines:Hover",
    "ppo": "flyproof.agents.ppo:Ppo",
    "random": "flyproof.agents.baselines:Random",
    "warefly": "flyproof.agents.warefly.agent:WareFly",
}


def _named() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group="flyproof.agents")} | _SHIPPED


def agent_names() -> list[str]:
    """The shipped agents and those that installed packages offer."""
    return sorted(_named())


def load_agent(spec: str, slot: int = 0) -> Agent:
    """Make the agent given as a name, `module:Class`, `file.py:Class`, a server's URL, or a YAML file naming one.

    `slot` is the number of the worker that will fly it, which decides among several servers.
    """
    if (server := _server(spec)) is not None:
        from flyproof.agents.remote.agent import RemoteAgent

        return RemoteAgent(server, slot)
    if not is_agent_file(spec):
        maker = _find(spec, Path())
        if needed := " and ".join(required_options(maker)):
            raise InputError(f"Agent {spec!r} needs an agent file: YAML with the keys agent and {needed}.")
        return _make(spec, maker, {})
    path = Path(spec)
    header = load_yaml(path, Header)
    maker = _find(header.agent, path.parent)
    options = read_options(path, maker)
    agent = _make(spec, maker, options)
    card = agent.card
    hashed = options_hash(options, path.resolve().parent, read_files=not card.weights)
    agent.card = replace(
        card,
        label=header.label or card.label,
        training=header.training or card.training,
        # Only a hash of the options is kept: one of them may be a password.
        details={**card.details, "agent": header.agent, "options": hashed},
    )
    return agent


def agent_capacity(spec: str) -> int | None:
    """How many episodes the agent's servers take at once; None for an agent that has none. Contacts nothing."""
    server = _server(spec)
    return None if server is None else len(server.addresses) * server.episodes_at_once


def _server(spec: str) -> "ServerSettings | None":
    in_file = is_agent_file(spec)
    if "://" not in (load_yaml(Path(spec), Header).agent if in_file else spec):
        return None
    from flyproof.agents.remote.settings import ServerSettings, settings_from_url

    return load_yaml(Path(spec), ServerSettings) if in_file else settings_from_url(spec)


def _find(name: str, folder: Path) -> Callable[..., object]:
    named = _named()
    source, _, attribute = named.get(name, name).rpartition(":")
    if not source and name.endswith(".py"):
        raise InputError(f"Name the class too, as in {name}:MyAgent.")
    if not source:
        raise unknown_name("agent", name, named)
    try:
        module = _import(source, folder)
    except Exception as error:
        raise InputError(f"Agent {name!r} could not be imported: {type(error).__name__}: {error}") from error
    if not callable(getattr(module, attribute, None)):
        raise unknown_name(f"class in {source}", attribute, (each for each in vars(module) if each[0].isupper()))
    return getattr(module, attribute)


def _make(spec: str, maker: Callable[..., object], options: dict[str, Any]) -> Agent:
    try:
        agent = maker(**options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Agent {spec!r} could not be made: {type(error).__name__}: {error}") from error
    if not isinstance(agent, Agent):
        raise InputError(f"Agent {spec!r} must be a subclass of flyproof.agents.Agent.")
    if fault := card_fault(agent.card):
        raise InputError(f"Agent {spec!r} has a bad card: {fault}.")
    return agent


def _import(source: str, folder: Path) -> ModuleType:
    """A module of the user's, looked for in `folder` too, or a file from there, with its own folder on the path."""
    if not source.endswith(".py"):
        if not source.startswith("flyproof.") and str(folder.resolve()) not in sys.path:
            sys.path.insert(0, str(folder.resolve()))
        return importlib.import_module(source)
    path = (folder / source).resolve()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # A name of its own, so that a file called random.py neither shadows nor is shadowed by another module.
    spec = importlib.util.spec_from_file_location(PLUGIN_PREFIX + path.stem, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
