"""Flat scenes, made with the public API: text, labelled sheets and the preview of a texture."""
