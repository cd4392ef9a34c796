"""What keeps a finished run's things, and which of them have gone. The run itself stays until a user deletes it."""
