"""What a later release adds changes no fingerprint, and what a user changes does."""

from flyproof.core.hashing import digest
from flyproof.scenarios.scenario import Scenario
from flyproof.scenarios.tasks.orbit import OrbitTask
from flyproof.scenarios.vehicle import Vehicle
from flyproof.scenarios.world import COLORS, PROPS


def test_a_new_vehicle_field_counts_only_once_it_is_set():
    class Later(Vehicle):
        battery: float = 40.0

    assert digest(Vehicle(mass=1.0)) == digest(Later(mass=1.0)) != digest(Later(mass=1.0, battery=20.0))


def test_a_new_setting_of_a_task_counts_only_once_it_is_set():
    class Later(OrbitTask):
        laps: int = 1

    def fingerprint(stage):
        return Scenario(stages=(stage,)).fingerprint

    assert fingerprint(OrbitTask.model_validate({})) == fingerprint(Later.model_validate({}))
    assert fingerprint(OrbitTask.model_validate({})) != fingerprint(Later.model_validate({"laps": 2}))


def test_only_the_props_that_a_scenario_uses_count(monkeypatch):
    scenario = Scenario.model_validate({"stages": [{"task": "orbit", "kinds": ["drum"]}]})
    before = scenario.fingerprint
    monkeypatch.setitem(PROPS, "cage", PROPS["crate"])
    monkeypatch.setitem(COLORS, "teal", COLORS["blue"])
    assert scenario.fingerprint == before
    monkeypatch.setitem(PROPS, "drum", PROPS["crate"])
    assert scenario.fingerprint != before
