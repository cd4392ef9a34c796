"""`cubeyard notebook` and `cubeyard tensorboard`."""
