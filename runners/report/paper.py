"""Tables and figures over one run or several."""

from collections.abc import Sequence
from pathlib import Path

from flyproof.runners.records import Run
from flyproof.runners.report.entries import make_entries
from flyproof.runners.report.figures import figure_files
from flyproof.runners.report.tables import Grouping, as_latex, as_markdown, episodes_csv, make_table, table_csv
from flyproof.runners.user_files import require_listed, write_listed

_TABLES = ("table.md", "table.tex", "table.csv", "episodes.csv")
_COMMAND = "report"  # `sweep` writes the same files, and either may replace the other's


def require_own_tables(folder: Path) -> None:
    """For a command that would otherwise find out only after its flights."""
    require_listed(folder, _TABLES, _COMMAND)


def write_paper(runs: Sequence[Run], folder: Path, by: Grouping = "scenario", *, force: bool = False) -> list[Path]:
    """Write the files into `folder`, and list them. One that it did not write is replaced only with `force`."""
    entries = make_entries(runs)
    table = make_table(entries, by)
    texts = as_markdown(table), as_latex(table), table_csv(entries, by), episodes_csv(entries)
    files = {name: text.encode() for name, text in zip(_TABLES, texts, strict=True)} | figure_files(entries, by)
    return write_listed(folder, files, _COMMAND, force=force)
