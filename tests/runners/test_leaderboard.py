import json

import pytest

from flyproof.agents.registry import AGENTS
from flyproof.cli.main import main
from flyproof.runners.report.leaderboard import LEADERBOARD_AGENTS, folder_name


def test_every_agent_on_every_suite_in_one_table(tmp_path):
    suites = []
    for scenario in ("forward", "rotate"):
        (tmp_path / f"{scenario}.yaml").write_text(f"entries: [{{scenario: {scenario}, count: 2}}]")
        suites += ["--suite", str(tmp_path / f"{scenario}.yaml")]
    with pytest.raises(SystemExit) as exit:
        main(
            [
                "leaderboard",
                "--agent",
                "expert",
                "--agent",
                "hover",
                *suites,
                "--workers",
                "0",
                "--out",
                str(tmp_path / "b"),
            ]
        )
    assert exit.value.code == 0
    standings = json.loads((tmp_path / "b" / "leaderboard.json").read_text())["standings"]
    passed = {agent: [each["summary"]["passed"] for each in row.values()] for agent, row in standings.items()}
    assert passed == {"expert": [2, 2], "hover": [0, 0]}
    (row,) = (line for line in (tmp_path / "b" / "leaderboard.md").read_text().splitlines() if "| expert" in line)
    assert "truth, vehicle default, instruction as generated, disturbance none" in row
    assert row.count("100.0 (34.2") == 2


def test_it_has_every_shipped_agent_that_needs_no_file_and_flies_any_suite():
    assert {*LEADERBOARD_AGENTS, "ppo", "sighted"} == set(AGENTS.names())


def test_files_of_one_name_get_folders_of_their_own():
    assert folder_name(1, "a/agent.yaml") != folder_name(2, "b/agent.yaml")
    assert folder_name(3, "../..") == "3--"
