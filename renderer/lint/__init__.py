"""Finding what in an asset would break or look wrong in the client. `gxr check` runs it; it needs no GL."""
