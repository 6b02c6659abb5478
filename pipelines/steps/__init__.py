"""The steps that every build goes through."""
