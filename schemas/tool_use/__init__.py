"""The key and the settings of scenes of tool use."""
