"""What the admin console shows and changes. A table may draw on several subjects, so these lie above them all."""
