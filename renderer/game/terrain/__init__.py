"""Maps and their tiles, drawn through the public API."""
