"""The way from a browser to its owner's workload."""
