"""The numbers that tasks report in the artifact `mlpipeline-metrics`."""
