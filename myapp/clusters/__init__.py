"""The places where runs execute, and which projects may use them."""
