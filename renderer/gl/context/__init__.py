"""Getting at an OpenGL context: one of our own, or a host program's."""
