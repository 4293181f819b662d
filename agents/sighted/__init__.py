"""A privileged yardstick that shows an episode to be fair: it understands and recognises, but sees no more."""
