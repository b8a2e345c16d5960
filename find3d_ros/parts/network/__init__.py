"""Find3D (Ma, Yue and Gkioxari, 2025): Point Transformer V3 and its head, in plain PyTorch."""
