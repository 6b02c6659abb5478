"""Read per-item replies and scores, as people and other tools save them."""
