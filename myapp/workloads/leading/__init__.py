"""The leader's work: it brings each workload to the state that is wanted of it."""
