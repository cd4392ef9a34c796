"""The secrets that a project gives to all its tasks."""
