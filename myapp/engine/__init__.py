"""Argo's semantics with no I/O and no clock: events and the time go in, actions and changed state come out."""
