"""Tables and media in immutable versions that share their files."""
