"""Replicas on the local cluster, each of which is a workload."""
