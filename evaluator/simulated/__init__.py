"""Plans and closed-loop play in the simulated worlds."""
