"""Find repeated items and the groups that must share a split."""
