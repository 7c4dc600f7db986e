"""The game: a world, and the models, buildings, terrain, water and sky that it holds."""
