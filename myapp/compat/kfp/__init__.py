"""The API of Kubeflow Pipelines. `v1` and `v2` word requests and replies; the modules here serve both."""
