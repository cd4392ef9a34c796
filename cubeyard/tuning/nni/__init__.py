"""What was written for NNI: search spaces, and trial code."""
