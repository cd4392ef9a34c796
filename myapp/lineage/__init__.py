"""What was made of what, from a dataset to a service."""
