"""`cubeyard model`"""
