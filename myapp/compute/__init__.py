"""Where tasks run, behind the small interface in `tasks`."""
