"""The one answer parser."""
