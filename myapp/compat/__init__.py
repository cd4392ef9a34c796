"""The APIs of other systems, as thin layers over the platform's own logic and permissions."""
