"""The Cubeyard platform. Its modules are internal: programs use `cubeyard`, the REST API or the command line."""
