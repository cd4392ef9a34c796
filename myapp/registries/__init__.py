"""The image registries that admins register, and the client that speaks to them."""
