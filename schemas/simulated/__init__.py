"""The key and the settings of simulated items."""
