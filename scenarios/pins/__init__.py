"""Episodes saved whole, so that they can be flown again without their scenario or the generator."""

from flyproof.scenarios.pins.files import SUFFIX, Pin, PinHeader, encode_pin, find_pins, holds_pins, read_pin
from flyproof.scenarios.pins.saved import EpisodeFields, SavedEpisode

__all__ = [
    "SUFFIX",
    "EpisodeFields",
    "Pin",
    "PinHeader",
    "SavedEpisode",
    "encode_pin",
    "find_pins",
    "holds_pins",
    "read_pin",
]
