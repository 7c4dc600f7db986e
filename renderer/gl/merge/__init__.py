"""Drawing many small draws of different meshes and materials as one GL draw, with the same pixels."""
