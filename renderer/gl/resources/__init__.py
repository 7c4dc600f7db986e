"""What a device holds in GL for the values that it has drawn."""
