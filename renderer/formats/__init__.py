"""File formats: bytes in, values out. No GL."""
