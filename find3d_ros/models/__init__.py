"""Pretrained models behind small NumPy interfaces, one adapter per role."""
