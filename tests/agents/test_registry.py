import shutil
import sys

import pytest

from flyproof.agents.provenance import Opened, declared_digests, provenance_of
from flyproof.agents.registry import AGENTS, load_agent
from flyproof.agents.weights import WEIGHTS
from flyproof.core.errors import InputError

PLUGIN = """
from pathlib import Path
from flyproof.agents import Agent, AgentCard, Stop

class Quitter(Agent):
    def act(self, observation):
        return Stop()

class Tuned(Quitter):
    def __init__(self, weights: Path, gain: float = 1.0, password=""):
        self.content, self.gain = weights.read_text(), gain

class Pretrained(Quitter):
    def __init__(self, checkpoint: Path): ...

class Stalled(Quitter):
    card = AgentCard(rate=0)

class NotAnAgent: ...
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's folder, with packages named like ours."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_policies").mkdir()
    (tmp_path / "my_policies" / "mine.py").write_text(PLUGIN)
    (tmp_path / "my_policies" / "random.py").write_text(PLUGIN)
    (tmp_path / "broken.py").write_text("import no_such_package")
    (tmp_path / "script.py").write_text("raise SystemExit(2)")
    return tmp_path


@pytest.mark.parametrize("name", sorted(set(AGENTS.names()) - {"ppo"}))  # which has no weights of its own
def test_only_expert_and_sighted_see_simulator_truth(name):
    assert load_agent(name).card.sees_truth == (name in ("expert", "sighted"))


@pytest.mark.parametrize("spec", ["my_policies.mine:Quitter", "my_policies/random.py:Quitter"])
def test_a_plugin_loads_by_module_or_file(project, spec):
    assert type(load_agent(spec)).__name__ == "Quitter"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("difwam", "Did you mean 'diffwam'"),
        ("my_policies/mine.py:Quiter", "Did you mean 'Quitter'"),
        ("my_policies/mine.py:NotAnAgent", "subclass"),
        ("my_policies/mine.py:Stalled", "rate is 0"),
        ("my_policies/mine.py", "Name the class"),
        ("ppo", "needs an agent file"),
        ("script.py:Any", "could not be imported: it exited with 2"),
        ("broken.py:Any", "no_such_package"),
        ("absent.py:Any", "absent.py"),
    ],
)
def test_a_bad_agent_is_refused_with_the_cause(project, spec, words):
    with pytest.raises(InputError, match=words):
        load_agent(spec)


@pytest.fixture
def agent_file(project):
    """In another folder than the current one, beside its plugin and its weights."""
    folder = project / "my_policies"
    (folder / "model.bin").write_text("first")

    def write(text):
        (folder / "agent.yaml").write_text(text)
        return "my_policies/agent.yaml"

    return write


def test_a_file_gives_options_and_paths_from_its_own_folder(agent_file):
    agent = load_agent(agent_file("agent: mine.py:Tuned\nweights: model.bin\ngain: 1e-1\nlabel: 9000"))
    assert (agent.content, agent.gain, agent.card.label) == ("first", 0.1, "9000")
    assert type(agent).card.label == ""


def test_options_and_weights_are_in_the_identity_but_comments_and_secrets_are_not(agent_file, project):
    def card(more=""):
        agent = load_agent(agent_file(f"agent: mine.py:Tuned\nweights: model.bin\n{more}"))
        return agent.card, declared_digests(provenance_of(agent), Opened())

    first = card()
    assert card("# a comment") == first != card("gain: 3")
    assert card("password: hunter2") == first
    (project / "my_policies" / "model.bin").write_text("second")
    assert card() != first


def test_checkpoint_folders_of_one_name_differ_but_the_project_may_move(agent_file, project):
    cards = []
    for step in ("1000", "2000"):
        (project / "my_policies" / step / "model").mkdir(parents=True)
        cards.append(load_agent(agent_file(f"agent: mine.py:Pretrained\ncheckpoint: {step}/model")).card)
    (project / "my_policies").rename(project / "moved")
    assert cards[0] != cards[1] == load_agent("moved/agent.yaml").card


def test_trained_weights_fly_under_a_shipped_name(agent_file, project):
    shutil.copy(WEIGHTS / "diffwam.safetensors", project / "my_policies" / "own.safetensors")
    assert load_agent(agent_file("agent: diffwam\nweights: own.safetensors")).card.weights
    with pytest.raises(InputError, match=r"model\.bin: not a Flyproof weight file"):
        load_agent(agent_file("agent: diffwam\nweights: model.bin"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("agent: mine.py:Tuned\nwieghts: model.bin", "line 2: wieghts: unknown key. Did you mean 'weights'"),
        ("agent: mine.py:Tuned", "'weights' is missing"),
        ("agent: mine.py:Tuned\nweights: model.bin\ngain: high", "line 3: gain"),
        ("agent: mine.py:Tuned\nweights: absent.bin", "absent.bin"),
        ("agent: hover\nspeed: 1", "speed: unknown key"),
        ("weights: model.bin", "'agent' is missing"),
        ("agent: agent.yaml", "Unknown agent"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(agent_file, text, words):
    with pytest.raises(InputError, match=words):
        load_agent(agent_file(text))


def test_an_installed_package_can_offer_an_agent_by_name(project):
    (listing := project / "theirs-1.0.dist-info").mkdir()
    (listing / "METADATA").write_text("Name: theirs\nVersion: 1.0")
    (listing / "entry_points.txt").write_text("[flyproof.agents]\nquitter = my_policies.mine:Quitter")
    sys.path.append(str(project))
    assert "quitter" in AGENTS.names()
    assert type(load_agent("quitter")).__name__ == "Quitter"
