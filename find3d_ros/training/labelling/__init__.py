"""The data engine: named masks for 3D objects, without labelling by people."""
