"""The verbs and options that workloads of all kinds share."""
