"""Hyperparameter search: studies, whose trials are ordinary runs."""
