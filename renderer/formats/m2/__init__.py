"""M2 models with their .skin and .anim files: bytes in, checked arrays out."""
