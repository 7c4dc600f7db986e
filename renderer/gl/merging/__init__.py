"""Joining the small draws of a fixed-function list into one mesh and one GL draw."""
