"""What runs produce, made readable: previews, visualisations and comparisons."""
