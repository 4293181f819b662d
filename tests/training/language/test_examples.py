"""Examples keep their targets through tokenising and packing, and the recipe turns them into a reader."""

import random
from string import ascii_lowercase, digits, punctuation

import pytest
import torch

from flyproof.agents.language.fields import ROLES
from flyproof.agents.language.reader import Reader
from flyproof.agents.language.tokens import FIRST, LAST, UNKNOWN
from flyproof.scenarios.scenario import load_scenario, make_pair
from flyproof.training.language.examples import Examples, count_words, pack, reader_losses
from flyproof.training.language.grammar import Sample, Span
from flyproof.training.language.network import ReaderNetwork
from flyproof.training.language.recipe import Recipe, train
from flyproof.training.language.scoring import cases_of, development_cases, misread

PIECES = [UNKNOWN, FIRST, LAST, *digits, *punctuation, *(f"##{one}" for one in ascii_lowercase), *count_words(3000)]


@pytest.fixture(scope="module")
def examples():
    return Examples(PIECES, counted=200)


def test_each_token_has_its_stage_and_each_quantity_its_role(examples):
    spans = [Span("fly 2 the drum", 0, ""), Span(", go up ", 1, ""), Span("six feet", 1, "distance")]
    example = examples.label(Sample(spans, [{"verb": "go_to"}, {"verb": "move"}]))
    assert example.stages == [0] * 5 + [1] * 6
    assert {at: list(ROLES)[role] for at, role in enumerate(example.roles) if role >= 0} == {2: "", 8: "distance"}


def test_examples_that_share_a_row_do_not_see_each_other(examples):
    batch, network = examples.batch(random.Random(0), 200), ReaderNetwork(len(PIECES), 1).eval()
    network.embeddings.random_(-3, 3)
    torch.nn.init.normal_(network.heads.weight, std=0.01)
    assert len(pack(batch)["ids"]) < len(batch)
    with torch.no_grad():
        together, apart = reader_losses(network, batch), [reader_losses(network, [one]) for one in batch]
    for name in ("fields", "starts", "roles"):
        assert together[name].item() == pytest.approx(sum(one[name].item() for one in apart) / len(batch), rel=1e-4)


def test_the_shipped_reader_keeps_its_score_on_the_development_list():
    cases = development_cases()
    assert len(list(misread(Reader(), cases))) <= 0.05 * len(cases)


@pytest.mark.parametrize("name", ["route", "mission", "shape", "ground", "inventory", "crossing", "shadow", "refer"])
def test_the_shipped_reader_agrees_with_the_labels(name):
    cases = [case for episode in make_pair(load_scenario(name), 1, "train") for case in cases_of(episode)]
    assert not list(misread(Reader(), cases))


@pytest.mark.heavy  # downloads the encoder
def test_the_recipe_makes_a_reader_and_resumes(tmp_path):
    recipe, lines = Recipe(layers=1, steps=2, batch_tokens=60, counted_instructions=100), []
    assert Reader(train(recipe, tmp_path, None, lines.append)).read("land")
    train(recipe, tmp_path, None, lines.append)
    assert sum(line.startswith("tuning") for line in lines) == 1
