"""The World of Warcraft client's graphics layer (Gx), on OpenGL."""
