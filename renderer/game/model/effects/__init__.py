"""A model's particles and ribbons.

Nothing is stepped. numpy works out once what happens in one loop, and the vertex shaders in glsl/particles
look any moment up in those tables.
"""
