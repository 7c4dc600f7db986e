"""What the game adds to a model from its tables: skins, a character's body, geosets, items and scale."""
