"""VisGym's episode files."""
