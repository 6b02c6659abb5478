"""The key, the traces and the settings of tasks for agents."""
