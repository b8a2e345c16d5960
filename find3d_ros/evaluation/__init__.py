"""Metrics, benchmark readers and simulated rooms."""
