"""What `cubeyard up` keeps its processes alive with. It imports no large library, since it mostly sleeps."""
