"""Measure how well a subset predicts its pool."""
