"""Let an agent use its tools, and score how it did."""
