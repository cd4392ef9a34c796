"""Runs the members of a gang under one supervisor. Other tasks never load this."""
