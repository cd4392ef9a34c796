"""Pipelines and their versions: graphs from the editor, and uploaded Workflows."""
