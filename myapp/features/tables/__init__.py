"""The work on feature rows, in DuckDB. Only operations import it, and it knows no database."""
