"""`flyproof serve`."""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from flyproof.scenarios.errors import InputError


def serve(
    agent: Annotated[str, typer.Option("--agent", metavar="AGENT", help="A name, module:Class or a YAML file.")],
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    copies: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most clients at once. Each gets a copy of the agent.")
    ] = 4,
    token_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="Refuse clients without the token in this variable.")
    ] = None,
) -> None:
    """Put an agent behind openpi's WebSocket protocol, until Ctrl-C."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # as in a run's workers: the count of threads changes the last bits
    from flyproof.runners.children import ending_children

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the agent's children are ended then too
    with ending_children():
        _serve(agent, host, port, copies, token_env)


def _serve(agent: str, host: str, port: int, copies: int, token_env: str | None) -> None:
    from flyproof.agents.registry import agent_capacity, load_agent
    from flyproof.agents.remote.server import Copies, make_server
    from flyproof.agents.remote.settings import Address, read_token

    if agent_capacity(agent) is not None:
        raise InputError(f"{agent.partition('?')[0]} is behind a server already.")
    token = read_token(token_env)
    pool = Copies(partial(load_agent, agent), copies)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    with listener, suppress(KeyboardInterrupt):
        server = make_server(pool, listener, token)
        address = Address("openpi", *listener.getsockname()[:2])
        if not token and not (address.host.startswith("127.") or address.host == "::1"):
            print("flyproof: Anyone who can reach this port can use the agent; see --token-env.", file=sys.stderr)
        print(f"Serving {agent} at {address}", flush=True)
        # Its threads are daemons like the one that starts them, so no client or hung agent can hold up Ctrl-C.
        threading.Thread(target=server.serve_forever, daemon=True).start()
        while True:
            time.sleep(3600)


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(serve)
