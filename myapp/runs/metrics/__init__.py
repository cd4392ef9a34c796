"""The numbers that tasks report: last values in the artifact `mlpipeline-metrics`, and points in their logs."""
