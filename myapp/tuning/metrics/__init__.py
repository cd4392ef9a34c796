"""Finds what a trial has reported."""
