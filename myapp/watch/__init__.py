"""The `watch` process."""
