"""Runs: submitting, steering and reading them, and driving those of the local cluster."""
