"""Workloads on Kubernetes: a bare pod, with a Secret and perhaps a Service. No Argo takes part."""
