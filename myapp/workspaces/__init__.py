"""The folders that people and their tasks share, and browsing them and a project's stored objects."""
