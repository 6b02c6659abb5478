"""Embedding back ends."""
