"""Flights on `train` in which the reference planner says, at every frame, what a policy should do."""
