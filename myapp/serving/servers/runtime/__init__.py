"""Shipped into the pods of other servers, whose Python may be as old as 3.9."""
