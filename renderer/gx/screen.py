"""The client's full-screen effects."""

# Each one's shader, by our name for it. "none" has no pass at all.
SCREEN_EFFECTS = {"glow": "FFXGlow", "underwater": "FFXGlowWave", "death": "FFXDeath", "none": None}
