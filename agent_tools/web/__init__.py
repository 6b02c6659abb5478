"""The web tools, on the live web or on a corpus."""
