"""Every page and card, from one set of templates."""
