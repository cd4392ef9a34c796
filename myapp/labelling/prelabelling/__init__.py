"""Has a deployed model label items."""
