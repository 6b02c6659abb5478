"""Every prompt, as a versioned template."""
