"""Each project's catalogue of images, and making new ones."""
