"""Workloads on this machine, where each start is a daemon task of the local backend."""
