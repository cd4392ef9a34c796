"""One module for each kind of source. `opening.connect` is the only way in, and makes every check."""
