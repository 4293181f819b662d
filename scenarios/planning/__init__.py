"""Ways round obstacles: a grid search, the airspace of a scene, and giving way to what moves in it."""
