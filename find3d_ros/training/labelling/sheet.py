"""A contact sheet: every view of an object with its named masks, for a look at what was labelled."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from find3d_ros.output.palette import colour_of
from find3d_ros.training.labelling.namers import tinted

TILE, COLUMNS, LINE = 320, 5, 18

NamedView = tuple[np.ndarray, dict[str, np.ndarray]]
"""An (S, S, 3) image, and its (S, S) masks by name."""


def contact_sheet(views: Sequence[NamedView]) -> bytes:
    """A JPEG file."""
    names = list(dict.fromkeys(name for _, masks in views for name in masks))
    sheet = Image.new("RGB", (TILE * min(len(views), COLUMNS), TILE * -(-len(views) // COLUMNS)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(LINE - 2)
    for index, (image, masks) in enumerate(views):
        left, top = TILE * (index % COLUMNS), TILE * (index // COLUMNS)
        colors = {name: colour_of(names.index(name)) for name in masks}
        for name in sorted(masks, key=lambda name: -masks[name].sum()):
            image = tinted(image, masks[name], colors[name])
            outlines, _ = cv2.findContours(masks[name].view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            cv2.drawContours(image, outlines, -1, colors[name], 2)
        sheet.paste(Image.fromarray(image).resize((TILE, TILE)), (left, top))
        for line, (name, color) in enumerate(colors.items()):
            pen.text((left + 4, top + LINE * line), name, color, font, stroke_width=2, stroke_fill="black")
    file = io.BytesIO()
    sheet.save(file, "JPEG", quality=85)
    return file.getvalue()
