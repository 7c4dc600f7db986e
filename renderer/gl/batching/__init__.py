"""From a list of draws to as few GL calls as give the same pixels."""
