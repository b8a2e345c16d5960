"""Task text to a structured reading of what to find."""
