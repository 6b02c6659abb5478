"""What runs a step: its context, cache, journal and runner."""
