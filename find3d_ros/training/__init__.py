"""From meshes to a Find3D checkpoint: the data engine, the dataset and the training loop."""
