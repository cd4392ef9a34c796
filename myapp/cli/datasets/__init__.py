"""`cubeyard dataset`"""
