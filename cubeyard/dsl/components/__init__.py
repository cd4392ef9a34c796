"""Kubeflow Pipelines' component.yaml: `reading.py` turns a file into the types of `model.py`."""
