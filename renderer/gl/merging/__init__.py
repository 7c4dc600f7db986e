"""Joining the small draws of a fixed-function list into one mesh and one GL draw."""

FEWEST_DRAWS = 128  # a shorter list is drawn sooner than it is merged
