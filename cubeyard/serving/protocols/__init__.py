"""Requests to tensors and back, in the Open Inference Protocol and in that of TensorFlow Serving."""
