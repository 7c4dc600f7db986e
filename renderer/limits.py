"""Sizes past which input is refused before any memory is allocated for it."""

MAX_FILE_BYTES = 2**31
MAX_TEXTURE_SIDE = 16384
MAX_STAGES = 4
MAX_LIGHTS = 4
MAX_BONES = 256
MAX_FRAMES = 10_000
MAX_ANIMATION_PIXELS = 2**29  # of all frames together; Pillow holds them all in memory
