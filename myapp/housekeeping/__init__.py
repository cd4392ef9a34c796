"""Periodic removal of what nobody needs any more."""
