"""Furnished rooms with exact labels, the tasks that can be asked in them, and a camera that scans them."""
