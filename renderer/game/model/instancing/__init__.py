"""The one table of all that is placed in a world, and its way to a frame's draws: cull, pose, sort."""
