"""The latest value of each feature, by entity key."""
