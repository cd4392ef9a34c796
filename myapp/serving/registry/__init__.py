"""Models and their immutable versions. It knows nothing of services."""
