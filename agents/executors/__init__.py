"""Executors turn plans into setpoints on the simulated clock, which keeps running while the agent thinks."""

from flyproof.core.registry import Registry

EXECUTORS = Registry("executor", "flyproof.executors")
"""Each is an `Executor`, made afresh for every episode as `Class(latency, vehicle)`."""
