"""Tables and figures over one run or several."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from flyproof.runners.records import Run
from flyproof.runners.report.differences import differences, differences_csv, differences_table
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
    """Write the files into `folder`, and list them."""
    return write_tables(folder, paper_files(runs, by), force=force)


def write_tables(folder: Path, files: Mapping[str, bytes], *, force: bool = False) -> list[Path]:
    """A file that this did not write is replaced only with `force`."""
    return write_listed(folder, files, _COMMAND, force=force)


def paper_files(
    runs: Sequence[Run], by: Grouping, seeds: Mapping[str, Sequence[Run]] | None = None, against: str | None = None
) -> dict[str, bytes]:
    """By name. Each of `seeds` is one row. `against` is the name or path of the row that differences are taken from."""
    entries = make_entries(runs, seeds)
    table = make_table(entries, by)
    texts = as_markdown(table), as_latex(table), table_csv(entries, by), episodes_csv(entries)
    files = {name: text.encode() for name, text in zip(_TABLES, texts, strict=True)} | figure_files(entries, by)
    if against is not None:
        found = differences(entries, against, by)
        table = differences_table(found, by)
        forms = {"md": as_markdown(table), "tex": as_latex(table), "csv": differences_csv(found, by)}
        files |= {f"differences.{suffix}": text.encode() for suffix, text in forms.items()}
    return files
