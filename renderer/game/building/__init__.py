"""WMO buildings: from their files to meshes, materials and a place in a World."""
