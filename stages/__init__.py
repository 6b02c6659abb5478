"""The work of a build, as plain functions."""
