"""Runs a task's containers in their images. Only a supervisor that is given such a task loads this."""
