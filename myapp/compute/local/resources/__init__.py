"""What `resource` templates mean where there is no Kubernetes. Nothing here reads or writes an object."""
