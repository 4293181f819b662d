"""A yardstick with no learning and no truth: regular expressions, colour blobs, depth and odometry."""
