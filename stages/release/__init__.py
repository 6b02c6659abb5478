"""Write a release: tables, card, manifest and report."""
