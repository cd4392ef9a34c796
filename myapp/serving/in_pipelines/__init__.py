"""Registering and deploying as tasks: suspend steps that the worker carries out."""
