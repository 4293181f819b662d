"""What a policy is taught on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

ERRANDS = "+errands"  # after a scenario's name: its scenes, with stages that are made up


@dataclass(frozen=True)
class Syllabus:
    scenarios: Mapping[str, int]  # scenes of each in one shard
    sensed: float = 0.85  # the share of flights with a depth sensor
    tilts: bool = True  # whether the policy turns its camera
    filmed: float = 0.15  # the share of the teacher's frames that come with the frames after them

    @property
    def turns(self) -> list[str]:
        """A name for each scene of a shard."""
        return list(Counter(self.scenarios).elements())
