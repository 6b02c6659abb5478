"""The steps that generate scenes of tool use."""
