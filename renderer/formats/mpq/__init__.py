"""MPQ archives: the cipher, the tables, the compression methods and incremental patches."""
