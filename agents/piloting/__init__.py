"""Flying by fixed rules, shared by the `script` and `sighted` yardsticks. Nothing here sees the truth."""
