"""What users ask of services, and what they are shown."""
