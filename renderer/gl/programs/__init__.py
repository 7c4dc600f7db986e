"""From a material and the device's settings to shader source, and from that to a compiled program."""
