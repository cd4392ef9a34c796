"""Gangs in a cluster. Argo's pod for the task only stands in, and the members are pods made after its pattern."""
