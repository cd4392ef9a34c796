"""What the gateways have counted: for charts, scaling and rollbacks."""
