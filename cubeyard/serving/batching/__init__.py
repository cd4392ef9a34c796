"""Computes concurrent requests together, on a thread beside the one that answers."""
