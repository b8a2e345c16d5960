"""Cameras, frames, keyframes, the fused cloud and the scene file."""
