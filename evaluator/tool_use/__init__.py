"""Score recognition and planning in scenes of tool use."""
