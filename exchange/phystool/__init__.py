"""PhysTool-Bench's files."""
