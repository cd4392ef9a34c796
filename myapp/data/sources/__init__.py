"""Connections to users' databases and buckets."""
