"""Taking and publishing datasets as tasks."""
