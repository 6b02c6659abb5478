"""The steps that generate tasks for agents."""
