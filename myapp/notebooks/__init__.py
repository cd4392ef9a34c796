"""JupyterLab, VS Code and TensorBoard, as kinds of workload."""
