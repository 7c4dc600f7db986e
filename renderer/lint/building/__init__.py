"""The rules for buildings."""
