"""What to draw: plain values in host memory. No GL."""
