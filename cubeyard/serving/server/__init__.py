"""The process around a model: its flags, its start and end, and HTTP."""
