"""The window: the only code that imports glfw. It draws through the public API."""
