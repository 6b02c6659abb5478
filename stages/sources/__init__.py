"""Turn the rows of a source into items."""
