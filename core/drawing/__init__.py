"""Procedural drawing, for the generators."""
