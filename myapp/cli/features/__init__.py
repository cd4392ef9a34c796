"""`cubeyard feature`"""
