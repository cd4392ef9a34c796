"""Celery: background and periodic work."""
