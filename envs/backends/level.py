"""A level of the user's own in another simulator, and which of a scene's objects it provides."""

from pydantic import Field, field_validator

from flyproof.core.settings import Settings
from flyproof.scenarios.scene import SceneObject


class Level(Settings):
    """Fly in the level that is running. Whatever it does not supply is spawned into it."""

    origin: tuple[float, float, float]  # of the scene, on the floor, in metres on the simulator's own axes
    objects: dict[str, str] = Field(default_factory=dict)  # an object of the scene -> the actor that plays it
    supplies: tuple[str, ...] = ("floor", "wall", "ceiling")  # kinds that are not spawned

    @field_validator("objects")
    @classmethod
    def _one_part_each(cls, objects: dict[str, str]) -> dict[str, str]:
        if len(set(objects.values())) < len(objects):
            raise ValueError("an actor can play only one object")
        return objects

    def builds(self, thing: SceneObject) -> bool:
        """Whether this object is ours to put into the level."""
        return thing.name not in self.objects and thing.kind not in self.supplies
