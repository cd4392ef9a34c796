"""Ways to write a pipeline other than as a Workflow. Nothing here is public yet."""
