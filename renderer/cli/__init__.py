"""The `gxr` command: one module for each subcommand."""
