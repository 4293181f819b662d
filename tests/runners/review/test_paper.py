import csv
import re
from html import unescape
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from flyproof.cli.main import main
from flyproof.core.escaping import csv_cell, latex_text, markdown_text, xml_text
from flyproof.runners.records import read_run
from flyproof.runners.report.entries import make_entries
from flyproof.runners.report.figures import sweeps
from flyproof.runners.report.paper import write_paper


def episodes(passed, total, **fields):
    return [
        {"outcome": "passed" if seed < passed else "failed", "seed": seed, "endpoint_success": True, **fields}
        for seed in range(total)
    ]


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cells(markdown):
    """As a Markdown renderer reads them. Any markup that it made of them stays in."""
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return [re.findall(r"<t[dh](?: [^>]*)?>(.*)</t[dh]>", row) for row in page.split("<tr>")[1:]]


def test_report_over_several_runs_writes_tables_figures_and_pages(make_run, tmp_path):
    first = make_run("a", episodes(8, 10) + episodes(0, 10, scenario="land"), agent="alpha")
    second = make_run("b", [*episodes(5, 10), {"outcome": "error"}, None], agent="beta", ablate="vision")
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(first), str(second), str(first), "--out", str(out := tmp_path / "paper")])
    markdown = (out / "table.md").read_text(encoding="utf-8").replace("\u2013", "-")
    header, alpha, beta = cells(markdown)
    assert header[:7] == ["Agent", "Latency (s)", "Executor", "Back end", "Vehicle", "Instruction", "Disturbance"]
    assert header[7:] == ["n", "orbit", "land", "All", "Endpoint"]
    assert alpha[7:] == ["20", "80.0 (49.0-94.3)", "0.0 (0.0-27.8)", "40.0 (21.9-61.3)", "100.0 (83.9-100.0)"]
    assert beta[:7] == ["beta (vision ablated)", "0", "queue", "bullet", "default", "as generated", "none"]
    assert beta[7:10] == ["10 of 12", "50.0 (23.7-76.3)", "-"]
    assert "is incomplete" in markdown and "do not all cover the same episodes" in markdown
    assert (
        r"bullet & default & as generated & none & 20 & 80.0 {\scriptsize (49.0--94.3)}"
        in (out / "table.tex").read_text()
    )
    orbit = rows(out / "table.csv")[0]
    assert [float(orbit[f"success_{part}"]) for part in ("rate", "low", "high")] == pytest.approx(
        [0.8, 0.4902, 0.9433], abs=1e-4
    )
    assert [row["agent"] for row in rows(out / "episodes.csv")] == ["alpha"] * 20 + ["beta"] * 11
    assert (out / "success-by-scenario.pdf").read_bytes().startswith(b"%PDF")
    assert not list(ElementTree.parse(out / "success-by-scenario.svg").iterfind(".//{*}image"))
    assert not list(out.glob("success-vs-*"))
    assert (first / "report.html").exists() and (second / "report.html").exists()


def test_a_sweep_is_a_row_for_each_setting_and_a_line_for_each_policy(make_run, tmp_path):
    windy = [
        each for wind, passed in ((6, 1), (0, 9), (3, 5)) for each in episodes(passed, 10, disturbance={"wind": wind})
    ]
    folders = [
        make_run("wind", windy, disturb={"wind": (6, 0, 3)}),
        make_run("slow", episodes(4, 10), latency=0.5),
        make_run("other-seeds", episodes(3, 4), latency=1.0),
        make_run("other-agent", episodes(2, 10), agent="rival", latency=2.0),
        make_run("measured", episodes(2, 10), latency="measured"),
    ]
    runs = [read_run(folder) for folder in folders]

    def lines(setting):
        found = sweeps(make_entries(runs), setting)
        return [[(entry.settings[setting], entry.summary.passed) for entry in line] for line in found]

    assert lines("wind") == [[(0, 9), (3, 5), (6, 1)]]
    assert lines("latency") == [[(0, 9), (0.5, 4)]]
    written = {path.name for path in write_paper(runs, tmp_path / "paper")}
    assert {"success-vs-wind.svg", "success-vs-latency.pdf"} <= written


def test_the_vehicle_instruction_and_disturbance_are_shown_when_every_row_shares_them(make_run, tmp_path):
    run = make_run(
        "run",
        episodes(1, 2, disturbed={"wind": 3}, instruction="Go round"),
        vehicle="/home/me/palm",
        instruction="Go round",
    )
    write_paper([read_run(run)], out := tmp_path / "paper")
    assert cells((out / "table.md").read_text(encoding="utf-8"))[1][4:7] == ["palm", "Go round", "wind=3"]
    assert "palm & Go round & wind=3 &" in (out / "table.tex").read_text()
    for name in ("table.csv", "episodes.csv"):
        row = rows(out / name)[0]
        assert (row["vehicle"], row["instruction"], row["disturbance"]) == ("palm", "Go round", "wind=3")
    assert "vehicle palm, instruction Go round, wind 3" in (out / "success-by-scenario.svg").read_text(encoding="utf-8")


def test_many_scenarios_become_rows(make_run, tmp_path):
    run = make_run("run", [each for number in range(7) for each in episodes(number, 10, scenario=f"task-{number}")])
    write_paper([read_run(run)], tmp_path / "paper")
    table = dict(cells((tmp_path / "paper" / "table.md").read_text(encoding="utf-8")))
    assert (table["Agent"], table["n"], table["task-3"][:4], table["All"][:4]) == ("policy", "70", "30.0", "30.0")


def test_two_checkpoints_of_one_agent_are_told_apart(make_run):
    runs = [read_run(make_run(name, episodes(1, 2))) for name in ("early", "late")]
    assert [entry.agent for entry in make_entries(runs)] == ["policy, early", "policy, late"]


def test_a_run_with_nothing_flown_gives_an_empty_row(make_run, tmp_path):
    write_paper([read_run(make_run("run", [None]))], tmp_path / "paper", "family")
    assert cells((tmp_path / "paper" / "table.md").read_text(encoding="utf-8"))[1][7:] == ["0 of 1", "\u2013", "\u2013"]


def test_users_text_stays_text_in_every_file(make_run, tmp_path, hostile):
    agent = hostile + r" $\nothing$"  # as mathematics, this would stop matplotlib
    run = make_run("run", episodes(1, 2, instruction=hostile, reason="@SUM(A1)", metrics={"lead": -1.5}), agent=agent)
    write_paper([read_run(run)], out := tmp_path / "paper")
    episode = rows(out / "episodes.csv")[0]
    assert (episode["instruction"], episode["reason"], episode["lead"]) == ("'" + hostile, "'@SUM(A1)", "-1.5")
    assert rows(out / "table.csv")[0]["agent"] == "'" + agent
    cell = cells((out / "table.md").read_text(encoding="utf-8"))[1][0]
    assert "<" not in cell and unescape(cell) == agent
    assert r"5\% \$x\_1\$ \{\{7{*}7\}\} \$\textbackslash{}nothing\$" in (out / "table.tex").read_text()
    assert not list(ElementTree.parse(out / "success-by-scenario.svg").iterfind(".//{*}script"))


@pytest.mark.parametrize("text", ["a | b", "*a* _b_ __c__ ~~d~~", "[a](b) ![c](d)", "`a` \\| \\", "&amp; <b>", "a_b_c"])
def test_markdown_text_reads_back_unchanged(text):
    [[_], [cell]] = cells(f"| x |\n| - |\n| {markdown_text(text)} |")
    assert "<" not in cell and unescape(cell) == text


def test_other_escapes():
    assert markdown_text("two\nlines") == latex_text("two\n\nlines") == "two lines"
    assert latex_text(r"\input{x} ~^#&") == r"\textbackslash{}input\{x\} \textasciitilde{}\textasciicircum{}\#\&"
    assert [csv_cell(each) for each in ("\t=1", "-x", "a=1", -1)] == ["'\t=1", "'-x", "a=1", -1]
    element = ElementTree.Element("a", text=xml_text("<\x00\x1b\ud800>"))
    assert ElementTree.fromstring(ElementTree.tostring(element)).get("text") == "<\ufffd\ufffd\ufffd>"


def test_report_names_a_folder_that_it_cannot_write(make_run, tmp_path, capsys):
    (taken := tmp_path / "taken").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        main(["report", str(make_run("run", episodes(1, 2))), "--out", str(taken)])
    assert "Cannot write" in capsys.readouterr().err and taken.read_text() == "mine"
