"""Flight logs: trajectory.csv, and the formats that real flights come in."""

from flyproof.scenarios.logs.log import Log, LogOptions
from flyproof.scenarios.logs.reading import read_log
from flyproof.scenarios.logs.trajectory import as_written, read_flight, write_trajectory

__all__ = ["Log", "LogOptions", "as_written", "read_flight", "read_log", "write_trajectory"]
