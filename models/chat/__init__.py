"""One client for every language model, with its cache, budget and rates."""
