"""What both backends do alike for the members of a gang."""
