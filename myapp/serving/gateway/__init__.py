"""The way from callers to replicas. `web` mounts it, and `cubeyard gateway` runs it alone."""
