"""Turns what has changed in a running container into a layer, with only the programs that the container has."""
