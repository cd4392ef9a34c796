"""Images from recipes: lists of packages, and Dockerfiles."""
