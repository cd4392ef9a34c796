"""What users of Cubeyard import. It needs no server library."""
