"""Whatever stays up: a notebook, a TensorBoard, a shell. The subjects above this one each add their kinds."""
