"""A person's decisions on items."""
