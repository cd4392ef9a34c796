"""The verbs that start, steer and read runs."""
