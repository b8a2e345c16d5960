"""A small rendered recording that ships with the package, and what to ask of it."""

from pathlib import Path

ROOM: Path = Path(__file__).parent / "room"
"""In the 7-Scenes layout, with z up. `truth.json` in it gives each element's centre."""
TASK = "open the bottom drawer of the cabinet with the TV on top"
OBJECT, PARTS = "mug", ("handle",)
