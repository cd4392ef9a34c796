"""Labelling projects over dataset versions."""
