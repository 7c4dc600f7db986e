"""WMO buildings: a root file, and one file for each of its groups."""
