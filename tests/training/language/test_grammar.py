"""The grammar is sound, and its examples carry what their words mean."""

import random
import re

from flyproof.agents.language.fields import FIELDS, ROLES
from flyproof.scenarios.wording import Choice, Mark, Slot
from flyproof.training.language.grammar import BUILT_IN, Grammar, load_rules, split_slot


def leaves(node):
    if isinstance(node, Choice):
        for part in {id(part): part for option in node.options for part in option}.values():
            yield from leaves(part)
    else:
        yield node


def test_every_slot_and_mark_means_something_and_every_rule_is_used():
    rules, used = load_rules(), {"instruction"}
    for node in (leaf for rule in rules.values() for leaf in leaves(rule)):
        if isinstance(node, Slot):
            name, use, noun = split_slot(node.name)
            assert {name, noun or name} <= {*rules, *BUILT_IN} and use in (*ROLES, *FIELDS, "anchor", "nothing"), node
            used |= {name, noun}
        elif isinstance(node, Mark) and node.demand not in ("stage", "join_and"):
            name, _, value = node.demand.partition("_")
            assert re.sub("^(side|hand)", "left", value) in FIELDS[name], node
    assert sorted(rules.keys() - used) == []


def test_every_value_and_role_is_drawn():
    grammar, rng = Grammar(["word"]), random.Random(0)
    samples = [grammar.draw(rng) for _ in range(6000)]
    assert {span.role for sample in samples for span in sample.spans} == set(ROLES)
    for name in ("verb", "link", "relation", "place", "direction", "color"):
        drawn = {stage.get(name, "") for sample in samples for stage in sample.stages}
        assert drawn == set(FIELDS[name]) - ({""} if name == "verb" else set())
