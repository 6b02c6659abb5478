"""Make tasks for agents, with checkpoints and a reference trace."""
