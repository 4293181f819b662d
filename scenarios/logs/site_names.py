"""In a task for a site, its aisles, slots and targets may be named in place of their coordinates."""

from typing import Any, Literal

from pydantic import ValidationError

from flyproof.core.errors import unknown_name
from flyproof.core.settings import Settings
from flyproof.scenarios.sites.fixed import FixedSite
from flyproof.scenarios.sites.racking import SiteBuilder
from flyproof.scenarios.world import Label


class Racking(Settings):
    """Which of an aisle's labels to scan. What is left out means all."""

    aisle: str | int
    side: tuple[Literal["left", "right"], ...] = ()
    shelves: tuple[int, ...] = ()
    bays: tuple[int, ...] = ()


class SiteNames:
    """Writes out the stages that name something of a site."""

    def __init__(self, site: FixedSite) -> None:
        self.site = site
        aisles = SiteBuilder.of(site).layout.aisles if site.aisles else ()
        self.labels: list[Label] = [label for aisle in aisles for label in aisle.labels]

    def written_out(self, given: dict[str, Any]) -> dict[str, Any]:
        """A stage or rule, with the keys that its check has. Those that the user gave are kept."""
        if given.get("check") == "scan" and "aisle" in given:
            return self._scan(given)
        if given.get("check") == "face" and "slot" in given:
            return self._face(given)
        if isinstance(given.get("center"), str) and given["center"] != "here":
            return self._target(given)
        return given

    def _scan(self, given: dict[str, Any]) -> dict[str, Any]:
        try:
            asked = Racking.model_validate({key: given[key] for key in Racking.model_fields if key in given})
        except ValidationError as error:
            raise ValueError(f"scan's {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg'].lower()}") from None
        labels = [label for label in self.labels if label.aisle == str(asked.aisle)]
        if not labels:
            raise unknown_name("aisle", str(asked.aisle), self.site.aisles)
        for key, wanted in (("side", asked.side), ("shelf", asked.shelves), ("bay", asked.bays)):
            if absent := set(wanted) - {getattr(label, key) for label in labels}:
                raise ValueError(f"aisle {asked.aisle} has no labels at {key} {min(absent)}")
            labels = [label for label in labels if not wanted or getattr(label, key) in wanted]
        codes = [{"text": one.text, "center": list(one.code_center), "normal": list(one.normal)} for one in labels]
        rest = {key: value for key, value in given.items() if key not in Racking.model_fields}
        return {"name": f"aisle {asked.aisle}", "labels": codes} | rest

    def _face(self, given: dict[str, Any]) -> dict[str, Any]:
        label = next((label for label in self.labels if label.text == str(given["slot"])), None)
        if label is None:
            raise ValueError(f"the site has no label {given['slot']!r}")
        (width, height), rest = label.slot_size, {key: value for key, value in given.items() if key != "slot"}
        slot = {"center": list(label.slot_center), "normal": list(label.normal[:2]), "width": width, "height": height}
        return {"name": label.text, **slot} | rest

    def _target(self, given: dict[str, Any]) -> dict[str, Any]:
        name = given["center"]
        if name not in self.site.targets:
            raise unknown_name("target", name, self.site.targets)
        target = self.site.targets[name]
        x, y, z = self.site.scene.objects[target.index].position
        if given.get("check") == "land":
            radius = {"radius": target.prop.surface_radius} if target.prop.surface_radius else {}
            return {"name": name, **radius} | given | {"center": [x, y, z + target.prop.height]}
        return {"name": name} | given | {"center": [x, y]}
