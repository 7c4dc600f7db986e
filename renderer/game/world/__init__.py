"""Placing models, buildings and terrain, and culling, posing and sorting them as a whole."""
