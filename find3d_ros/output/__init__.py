"""Answers as people look at them: tables, pictures and point cloud files."""
