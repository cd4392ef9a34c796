"""The web process: wiring only."""
