"""Declares Flyproof's public names, and writes docs/reference/api.md from their source: `python docs/api.py`."""

import ast
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from flyproof.runners.options import OPTIONS

PAGE = Path(__file__).parent / "reference" / "api.md"
PUBLIC = {
    "flyproof.agents": "Agent AgentCard Observation Velocities Steps Moves Move Poses Stop Decline "
    "BatchObservation EpisodeContext AgentUnavailableError GymnasiumPolicy",
    "flyproof.agents.contract": "AgentContract",
    "flyproof.agents.executors.base": "Executor Request",
    "flyproof.runners": "evaluate read_run compare",
    "flyproof.runners.records": "Run EpisodeResult EpisodeRecord",
    "flyproof.runners.explain": "explain Explanation Finding",
    "flyproof.runners.maps": "draw_map",
    "flyproof.runners.video": "write_video",
    "flyproof.runners.report": "write_report",
    "flyproof.envs.environment": "FlightEnv",
    "flyproof.envs.observation": "Odometry CameraImage ImuReading",
    "flyproof.envs.simulation": "Setpoint",
    "flyproof.envs.backend": "Backend BackendOptions BackendError VehicleState CameraPose Frame",
    "flyproof.envs.backends": "make_backend",
    "flyproof.envs.camera": "Renderer",
    "flyproof.scenarios.flight": "Flight",
    "flyproof.scenarios.checks": "judge Task Verdict Condition Cause at_least at_most within holds CheckSpec "
    "RuleSpec CheckResult DenseTrajectory Gauge arc line",
    "flyproof.scenarios.tasks": "TaskGenerator StagePair Step Placement UnfitError GoToLeg MoveLeg PauseLeg",
    "flyproof.scenarios.geometry": "distances nearest_parts first_hits visible_share",
    "flyproof.scenarios.world": "build_warehouse SceneBuilder make_prop make_pad make_hoop make_gate draw_outfit "
    "draw_distractors walk_track Circle Corridor save_scene load_scene Warehouse WarehouseLayout RackAisle RackFace "
    "Label Sign LoadingDoor Area make_shaped held_out",
    "flyproof.core.errors": "InputError",
}
INTRODUCTION = """# Python API

These are Flyproof's public names. Anything else may move between releases. `python docs/api.py` writes this page from
the source. Lengths are metres, times seconds and angles radians, unless a name says degrees."""


def page() -> str:
    parts = [INTRODUCTION]
    for module, names in PUBLIC.items():
        parts.append(f"## `{module}`")
        for name in names.split():
            source = textwrap.dedent(inspect.getsource(getattr(importlib.import_module(module), name)))
            (node,) = ast.parse(source).body
            if not ast.get_docstring(node):
                raise ValueError(f"{module}.{name} is public, and has no docstring")
            parts += [f"### {name}", *(_class(node, source) if isinstance(node, ast.ClassDef) else _function(node))]
            if name == "evaluate":
                rows = ((f"`{name}`", kind.__metadata__[0].help) for name, kind in OPTIONS.items() if name != "agent")
                parts.append(_table(("Option", "Meaning"), rows))
    return "\n\n".join(parts) + "\n"


def _class(node: ast.ClassDef, source: str) -> Iterator[str]:
    yield from _prose(node)
    lines, rows = source.splitlines(), []
    for field in node.body:
        if isinstance(field, ast.AnnAssign | ast.Assign) and not ast.unparse(field).startswith("_"):
            rows.append((f"`{ast.unparse(field)}`", lines[field.end_lineno - 1].partition("  # ")[2]))
    if rows:
        yield _table(("Field", "Meaning"), ((field, "" if text.startswith("noqa") else text) for field, text in rows))
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and (method.name == "__init__" or _is_shown(method)):
            yield from _function(method, node.name)


def _is_shown(method: ast.FunctionDef) -> bool:
    return bool(ast.get_docstring(method)) and not method.name.startswith(("_", "test_"))


def _function(node: ast.FunctionDef, owner: str = "") -> Iterator[str]:
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(node.args))
    is_property = any("property" in ast.unparse(decorator) for decorator in node.decorator_list)
    returns = ast.unparse(node.returns)
    if node.name == "__init__":
        signature = f"{owner}({arguments})"
    else:
        signature = f"{owner}{'.' * bool(owner)}{node.name}" + (
            f": {returns}" if is_property else f"({arguments}) -> {returns}"
        )
    yield f"**`{signature}`**"
    yield from _prose(node)


def _prose(node: ast.ClassDef | ast.FunctionDef) -> Iterator[str]:
    """The docstring's paragraphs. Its Args and Raises become lists."""
    for paragraph in filter(None, (ast.get_docstring(node) or "").split("\n\n")):
        title, _, body = paragraph.partition(":\n")
        if title in ("Args", "Raises"):
            items = (" ".join(item.split()).partition(": ") for item in re.split(r"\n(?=    \S)", body))
            yield "\n".join(f"- {'Raises ' * (title == 'Raises')}`{name}`: {text}" for name, _, text in items)
        else:
            yield " ".join(paragraph.split())


def _table(header: tuple[str, str], rows: Iterator[tuple[str, str]]) -> str:
    cells = [header, ("---", "---"), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
