"""WDT and ADT, the files of a map and its tiles: bytes to values."""
