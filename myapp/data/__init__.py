"""Datasets, the sources that they are copied from, and the long operations that make them."""
