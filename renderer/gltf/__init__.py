"""Writing a model or a building as glTF 2.0. It uses only their public records."""
