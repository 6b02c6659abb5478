"""Beam graphs, their cache and their runner."""
