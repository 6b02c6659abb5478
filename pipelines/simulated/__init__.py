"""The steps that generate items in simulated worlds."""
