"""Records, the recipe and the release format."""
