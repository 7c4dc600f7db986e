"""The rules for maps and their tiles."""
