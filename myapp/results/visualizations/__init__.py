"""Turns a task's `mlpipeline-ui-metadata` into typed views."""
