"""Job templates: tasks with typed arguments, from which forms are made."""
