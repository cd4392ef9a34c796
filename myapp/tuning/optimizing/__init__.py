"""All that uses Optuna. Only the tuner imports it."""
