import re
from contextlib import closing
from pathlib import Path

import pytest

from flyproof.agents.registry import load_agent
from flyproof.cli.main import main
from flyproof.envs.backends import make_backend
from flyproof.runners.rollout import rollout
from flyproof.scenarios.sites.fixed import load_site


@pytest.fixture(scope="session")
def examples():
    """The manual's YAML files, by name."""
    manual = (Path(__file__).parents[3] / "docs/reference/sites.md").read_text(encoding="utf-8")
    return dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", manual, re.DOTALL))


@pytest.fixture
def site_of(tmp_path):
    def load(text):
        (tmp_path / "site.yaml").write_text(text, encoding="utf-8")
        return load_site(tmp_path / "site.yaml")

    return load


@pytest.fixture
def lab(site_of, examples):
    return site_of(examples["lab.yaml"])


@pytest.fixture(scope="module")
def expert():
    with closing(make_backend("bullet")) as backend:
        yield lambda episode: rollout(episode, load_agent("expert"), backend).flight


@pytest.fixture
def flyproof(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run
