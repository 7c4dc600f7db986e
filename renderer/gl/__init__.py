"""The only code that calls OpenGL. `translate` and `shaders` need no context and load no GL."""
