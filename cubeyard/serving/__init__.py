"""The model server, and what is known of a model's files. Importing this package loads nothing."""
