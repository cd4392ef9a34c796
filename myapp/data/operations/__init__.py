"""Work on data that is too long or too large for a request. Each is done by a process of its own."""
