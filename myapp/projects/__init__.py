"""Projects, which own everything, their members, and the objects that their runs refer to."""
