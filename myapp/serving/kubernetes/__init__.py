"""Replicas on Kubernetes, as the pods of one Deployment for each revision."""
