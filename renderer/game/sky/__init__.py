"""The light of the outdoors, by place and hour, and the sky that shows it."""
