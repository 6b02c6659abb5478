"""Generate scenes of physical tool use."""
