"""Finding an agent from what the user typed."""

import importlib
import sys
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from flyproof.agents.agent import Agent, card_fault
from flyproof.agents.batching import method_fault
from flyproof.agents.files import (
    AgentFileHeader,
    default_options,
    is_agent_file,
    options_hash,
    read_options,
    required_options,
)
from flyproof.agents.gymnasium_policy import GymnasiumPolicy, has_predict
from flyproof.agents.plugins import import_file, is_shipped
from flyproof.agents.provenance import Provenance, named_places
from flyproof.agents.secrets import Secrets
from flyproof.core.errors import InputError, unknown_name
from flyproof.core.registry import Registry
from flyproof.core.settings import load_yaml

if TYPE_CHECKING:
    from flyproof.agents.remote.settings import ServerSettings
    from flyproof.agents.vlm.settings import ChatSettings

AGENTS = Registry("agent", "flyproof.agents")


def load_agent(spec: str, slot: int = 0) -> Agent:
    """Make the agent given as a name, `module:Class`, `file.py:Class`, a server's URL, or a YAML file naming one.

    `slot` is the number of the worker that will fly it, which decides among several servers.
    """
    if (chat := chat_settings(spec)) is not None:
        from flyproof.agents.vlm.agent import VlmAgent

        return VlmAgent(chat)
    if (server := _server(spec)) is not None:
        from flyproof.agents.remote.agent import RemoteAgent

        return RemoteAgent(server, slot)
    home = Path.cwd()
    if not is_agent_file(spec):
        maker = _find(spec, Path())
        if needed := " and ".join(required_options(maker)):
            raise InputError(f"Agent {spec!r} needs an agent file: YAML with the keys agent and {needed}.")
        return make_agent(spec, maker, {}, Provenance(folders=(home,)))
    path = Path(spec)
    header = load_yaml(path, AgentFileHeader)
    given, resolved = header.model_extra or {}, path.resolve()
    secrets = Secrets(given)
    try:
        maker = _find(header.agent, path.parent)
        with chdir(home):  # importing it may have changed directory
            options = read_options(path, maker)
        secrets = Secrets(given | {name: value for name, value in options.items() if isinstance(value, Path)})
        hashed = options_hash(options, resolved.parent)
        known = Provenance(secrets, folders=(home, resolved.parent), agent_file=resolved)
        agent = make_agent(spec, maker, options, known)
    except InputError as error:
        raise InputError(secrets.hide(str(error))) from None
    card = agent.card
    agent.card = replace(
        card,
        label=header.label or card.label,
        training=header.training or card.training,
        # Only a hash of the options is kept: one of them may be a password.
        details={**card.details, "agent": header.agent, "options": hashed},
    )
    return agent


def make_agent(name: str, maker: Callable[..., object], options: dict[str, Any], known: Provenance) -> Agent:
    """Call `maker` with the options. Whatever is wrong with that or with the agent's card is an `InputError`."""
    module = getattr(maker, "__module__", "")
    source = None if is_shipped(module) else getattr(sys.modules.get(module), "__file__", None)
    folders = list(dict.fromkeys([*known.folders, Path.cwd(), *([Path(source).parent] if source else [])]))
    named = named_places(options if is_shipped(module) else default_options(maker) | options, folders)
    try:
        agent = maker(**options)
        agent = GymnasiumPolicy(agent) if has_predict(agent) else agent
    except InputError as error:
        raise InputError(known.secrets.hide_in_error(str(error))) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"Agent {name!r} could not be made: {known.secrets.hide_in_error(_why(error))}") from None
    if not isinstance(agent, Agent):
        raise InputError(f"Agent {name!r} must be a subclass of flyproof.agents.Agent.")
    if fault := method_fault(agent):
        raise InputError(f"Agent {name!r} {fault}.")
    if fault := card_fault(agent.card):
        raise InputError(f"Agent {name!r} has a bad card: {fault}.")
    modules = tuple(dict.fromkeys([module, type(agent).__module__]))
    replace(known, modules=modules, named=known.named + named, folders=tuple(folders)).attach(agent)
    return agent


class ServerLimits(NamedTuple):
    servers: int
    episodes: int  # at once on each, as the next is
    requests: int


def server_limits(spec: str) -> ServerLimits | None:
    """None for an agent that has no server. Contacts nothing."""
    if (chat := chat_settings(spec)) is not None:
        return ServerLimits(1, chat.episodes_at_once, chat.episodes_at_once)
    if (server := _server(spec)) is None:
        return None
    return ServerLimits(len(server.addresses), server.episodes_at_once, server.requests_at_once)


def agent_capacity(spec: str, batch: int = 1) -> int | None:
    """How many workers the agent's servers take, with `batch` episodes each; None for an agent that has none."""
    limits = server_limits(spec)
    return None if limits is None else limits.servers * (limits.episodes // batch)


def chat_settings(spec: str) -> "ChatSettings | None":
    """None unless the agent is a model behind a chat API."""
    if not _named(spec).startswith("openai://"):
        return None
    from flyproof.agents.remote.settings import validate_url
    from flyproof.agents.vlm.settings import ChatSettings

    if is_agent_file(spec):
        return load_yaml(Path(spec), ChatSettings).from_folder(Path(spec).parent)
    return validate_url(ChatSettings, {"agent": spec}).from_folder(Path())


def _server(spec: str) -> "ServerSettings | None":
    if "://" not in _named(spec):
        return None
    from flyproof.agents.remote.settings import ServerSettings, settings_from_url

    return load_yaml(Path(spec), ServerSettings) if is_agent_file(spec) else settings_from_url(spec)


def _named(spec: str) -> str:
    return load_yaml(Path(spec), AgentFileHeader).agent if is_agent_file(spec) else spec


def _find(name: str, folder: Path) -> Callable[..., object]:
    named = AGENTS.names()
    source, _, attribute = (AGENTS.source(name) if name in named else name).rpartition(":")
    if not source and name.endswith(".py"):
        raise InputError(f"Name the class too, as in {name}:MyAgent.")
    if not source:
        raise unknown_name("agent", name, named)
    try:
        module = _import(source, folder)
    except (Exception, SystemExit) as error:
        raise InputError(f"Agent {name!r} could not be imported: {_why(error)}") from error
    if not callable(getattr(module, attribute, None)):
        raise unknown_name(f"class in {source}", attribute, (each for each in vars(module) if each[0].isupper()))
    return getattr(module, attribute)


def _why(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it exited with {error.code!r}. Put that right; a plugin's options come from an agent file, not argv."
    return f"{type(error).__name__}: {error}"


def _import(source: str, folder: Path) -> ModuleType:
    """A module of the user's, looked for in `folder` too, or a file from there."""
    if source.endswith(".py"):
        return import_file((folder / source).resolve())
    if not source.startswith("flyproof.") and str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    return importlib.import_module(source)
