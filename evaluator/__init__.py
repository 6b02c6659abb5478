"""Ask a model the items of a release, and score its replies."""
