"""`cubeyard image` and `cubeyard registry`"""
