"""M2 models as scenes. Everything here draws through the public API alone."""
