"""The tools that agents call, and those among them that work on pictures."""
