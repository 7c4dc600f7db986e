"""Multi-draws: meshes, textures and material values lie in shared storage, so many draws take one GL call."""
