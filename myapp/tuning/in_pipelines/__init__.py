"""The studies of a run's tasks: searches, and gangs that report trials in their logs."""
