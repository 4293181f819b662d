"""The commands that examine or serve a policy."""

import math
import os
import signal
import socket
import sys
import threading
import time
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from flyproof.cli.options import Force, run_options
from flyproof.core.errors import InputError

SCORES = "open-loop.json"


def doctor(
    agent: Annotated[
        str | None, typer.Option("--agent", metavar="AGENT", help="Examine this agent's wiring, not the simulator.")
    ] = None,
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="For an agent that knows no basic motions: a task that it does know."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the image that it saves. Default: new, under results/runs.")
    ] = None,
    deadline: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0.1, max=86400, help="For one call of the agent. Default: 60."),
    ] = None,
    backend: Annotated[
        str, typer.Option(metavar="B", help="A back end's name, airsim://HOST:PORT, or a YAML file of its options.")
    ] = "bullet",
    vehicle: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The one to be flown. Default: the back end's.")
    ] = None,
    force: Force = False,
) -> None:
    """Check a simulator, or how an agent is wired. Exits with 0 if no fault is found, 1 if one is, 2 for bad input."""
    from flyproof.cli.doctor_output import examine_agent, examine_backend

    if agent is None:
        if scenario or deadline:
            raise InputError("--scenario and --deadline go with --agent.")
        raise typer.Exit(0 if examine_backend(backend, vehicle, out, force) else 1)
    from flyproof.runners.agent_calls import DEADLINE
    from flyproof.runners.children import ending_children

    with ending_children(), chdir(Path.cwd()):  # back from wherever the agent went
        sound = examine_agent(agent, backend, scenario, out, deadline or DEADLINE, force, vehicle)
    raise typer.Exit(0 if sound else 1)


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


@run_options("scenario", "suite", "episodes", "seed", "split")
def open_loop(
    agent: Annotated[str, typer.Option("--agent", metavar="AGENT", help="As for `flyproof run`.")],
    dataset: Annotated[Path | None, typer.Option(metavar="DIR", help="In the WareFly layout.")] = None,
    rate: Annotated[int | None, typer.Option(metavar="1|10", help="The dataset's. Default: its slowest.")] = None,
    tilt_deg: Annotated[float | None, typer.Option(min=-90, max=90, help="The dataset's camera. Default: -15.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: new, under results/runs.")] = None,
    force: Force = False,
    **chosen: Any,
) -> None:
    """Score an agent's plans without flying them.

    On a scenario or suite: RMSE, ADE, FDE and rotation error of the first plan, against the reference.
    On a dataset: MAE and r of each step of its held-out episodes, with scatter and drift plots.
    """
    from flyproof.agents.batching import one_at_a_time
    from flyproof.agents.registry import load_agent
    from flyproof.core.escaping import one_line
    from flyproof.core.folders import new_folder
    from flyproof.runners.batch.arguments import make_arguments
    from flyproof.runners.batch.planning import plan_run
    from flyproof.runners.user_files import require_free, write_files
    from flyproof.training.datasets.warefly import RATES, TILT_DEG, read_warefly
    from flyproof.training.open_loop import poses, steps
    from flyproof.training.open_loop import steps as plots
    from flyproof.training.open_loop.asking import Asker

    if sum(source is not None for source in (chosen["scenario"], chosen["suite"], dataset)) != 1:
        raise InputError("Give one of --scenario, --suite and --dataset.")
    if dataset and any(value is not None for value in chosen.values()):
        raise InputError("A dataset has its own episodes and split: leave out --episodes, --seed and --split.")
    if not dataset and (rate, tilt_deg) != (None, None):
        raise InputError("--rate and --tilt-deg go with --dataset.")
    if rate not in (None, *RATES):
        raise InputError(f"--rate is 1 or 10, not {rate}.")
    require_free([out / name for name in (SCORES, "scatter.png", "drift.png")] if out and not force else [])

    scores: poses.PoseScores | steps.StepScores
    if dataset:
        recorded, asker = read_warefly(dataset, rate), Asker(one_at_a_time(load_agent(agent)))
        answers = steps.answer_all(asker, recorded, math.radians(TILT_DEG if tilt_deg is None else tilt_deg))
        scores = steps.score_steps(asker, agent, recorded, answers)
        files = plots.plot_files(answers, scores)
    else:
        plan = plan_run(make_arguments(agent=agent, **chosen))
        scores, files = poses.score_poses(Asker(one_at_a_time(load_agent(agent))), agent, plan), {}
    print(*map(one_line, scores.lines()), sep="\n")
    if latency := scores.latency:
        print(f"Latency: median {1000 * latency.median:.1f} ms, p95 {1000 * latency.p95:.1f} ms")
    out = out or new_folder("open-loop")
    write_files({out / name: content for name, content in {SCORES: scores.encode(), **files}.items()})
    print(one_line(f"Wrote {out}"))
