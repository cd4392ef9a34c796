"""Tells what a model's files hold, without a framework and without running any of their code."""
