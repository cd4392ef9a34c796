"""One module for each framework that the model server loads."""
