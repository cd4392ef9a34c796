"""Every bound on what a document may hold. docs/workflows.md lists them."""

MAX_FILE_BYTES = 16 * 1024 * 1024

MAX_DEPTH = 100
"""Levels of nested mappings and lists. Code that walks a document may recurse this far."""

MAX_NODES = 1_000_000
"""Values in one file, counting an alias as all that it stands for."""

MAX_EXPANDED_CHARACTERS = 64 * 1024 * 1024
"""Text in one file, counting an alias as all that it stands for."""

MAX_LOOP_ITEMS = 100_000
"""Tasks that one `withItems`, `withSequence` or `withParam` may start."""

MAX_PROBLEMS = 200
"""Problems listed for one document. The rest are counted."""
