"""The only code that calls OpenGL. `translate` and `programs.source` need no context and load no GL."""
