"""Debug shells in a task's own environment, and the way to any workload's console."""
