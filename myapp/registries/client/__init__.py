"""A client of the OCI distribution API. It knows no database."""
