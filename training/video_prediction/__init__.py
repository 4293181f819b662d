"""What the world model predicts: shown beside the simulator's video, and scored."""
