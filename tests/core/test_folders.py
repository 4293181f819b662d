import time

import pytest

from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.core.folders import RUNS, new_folder
from flyproof.training.long_jobs import Job, claim_folder


def test_two_commands_in_one_second_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "strftime", lambda form: "noon")
    assert [new_folder("tables").name for _ in range(3)] == ["noon-tables", "noon-tables-2", "noon-tables-3"]


def test_a_sweep_that_is_refused_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        main(["sweep", "--agent", "hover", "--scenario", "orbt"])
    assert (stop.value.code, list(RUNS.iterdir())) == (2, [])


def test_a_job_takes_only_a_folder_that_is_its_own_and_free(tmp_path):
    def claim(folder):
        with claim_folder(folder, Job()):
            pass

    (thesis := tmp_path / "thesis.tex").write_text("mine")
    for folder, words in ((tmp_path, "other files"), (thesis, "Cannot make"), (thesis / "below", "Cannot make")):
        with pytest.raises(InputError, match=words):
            claim(folder)
    assert (list(tmp_path.iterdir()), thesis.read_text()) == ([thesis], "mine")
    with claim_folder(tmp_path / "job", Job()), pytest.raises(InputError, match="Another run"):
        claim(tmp_path / "job")
    claim(tmp_path / "job")
