"""Induce capability dimensions and assign items to them."""
