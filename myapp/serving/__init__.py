"""Registered models, and the services that answer for them."""
