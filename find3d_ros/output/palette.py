"""One colour per segment, the same in pictures, files and RViz."""

COLOURS = (
    (0, 230, 118),
    (255, 64, 200),
    (255, 196, 0),
    (0, 176, 255),
    (255, 87, 34),
    (170, 120, 255),
    (0, 229, 229),
    (198, 255, 0),
)


def colour_of(index: int) -> tuple[int, int, int]:
    return COLOURS[index % len(COLOURS)]
