"""Carries out what the engine asks for, and stores what it decides."""
