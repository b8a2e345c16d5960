"""The `find3d` command."""
