"""What a replica runs, for each kind of server. Nothing here does I/O."""
