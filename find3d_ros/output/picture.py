"""An answer as one picture: the photo that shows it best, close-ups, and the verdict."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from find3d_ros.output.palette import colour_of
from find3d_ros.output.sketch import HUES, sketch
from find3d_ros.results import Answer, Status, View

WIDTH, PHOTO_WIDTH, HEIGHT = 960, 640, 480
BACKGROUND = (24, 26, 31)
STATUS_COLOURS = {Status.OK: (0, 230, 118), Status.AMBIGUOUS: (255, 196, 0), Status.NOT_FOUND: (255, 99, 99)}
MAX_CLOSE_UPS = 6
_font = cache(ImageFont.load_default)


def draw_answer(answer: Answer) -> np.ndarray:
    """(H, W, 3) uint8 RGB."""
    if answer.seen:
        caption = _caption(answer.task, answer.status, f"{answer.reason} What was seen instead is outlined.")
        photo = answer.seen.image.copy()
        photo.reshape(-1, 3)[np.flatnonzero(answer.seen.mask)] = STATUS_COLOURS[Status.AMBIGUOUS]
        return np.vstack([caption, _fit(photo, WIDTH, HEIGHT)])
    views = [segment.best_view for segment in answer.segments]
    reason = f"{answer.reason} {answer.action.note}".strip()
    return draw_views(answer.task, answer.status, reason, views, sketch(answer.action))


def draw_views(
    title: str,
    status: Status,
    reason: str,
    views: Sequence[View | None],
    lines: Mapping[str, np.ndarray] = {},
) -> np.ndarray:
    """`lines` are a sketch."""
    caption = _caption(title, status, reason)
    numbered = [(index, view) for index, view in enumerate(views) if view and view.mask.any()]
    if not numbered:
        return caption
    first = numbered[0][1].image
    photo = first
    for index, view in numbered:
        if np.array_equal(view.image, first):
            photo = _highlight(photo, view.mask, index, ring=not lines)
    if project := numbered[0][1].project:
        draw_sketch(photo, lines, project)
    return np.vstack([caption, np.hstack([_fit(photo, PHOTO_WIDTH, HEIGHT), _close_ups(numbered)])])


def draw_sketch(
    photo: np.ndarray, lines: Mapping[str, np.ndarray], project: Callable[[np.ndarray], Any]
) -> None:
    """In place. `project` gives the pixels and depths of points."""
    for name, ends in lines.items():
        pixels, depths = project(ends)
        shown = (16 * pixels[(depths > 0.05).all(axis=1)]).round().astype(np.int32)
        cv2.polylines(photo, list(shown), False, colour_of(HUES[name]), 1 + (name != "hand"), cv2.LINE_AA, 4)


def draw_outlines(photos: Sequence[tuple[np.ndarray, Sequence[tuple[np.ndarray, str, int]]]]) -> np.ndarray:
    """Photos, two abreast, each with its (N, 2) polygons, their captions and their places in the palette."""
    tiles = []
    for photo, outlines in photos:
        zoom = WIDTH / photo.shape[1]
        tile = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        for corners, caption, hue in outlines:
            pixels = (zoom * corners).clip(-1e4, 1e4).round().astype(np.int32)
            cv2.polylines(tile, [pixels], True, colour_of(hue), 1, cv2.LINE_AA)
            at = np.clip(pixels[0] + (2, -3 if hue == 0 else 13), 12, None).tolist()
            for colour, thickness in (((0, 0, 0), 3), (colour_of(hue), 1)):
                cv2.putText(tile, caption, at, cv2.FONT_HERSHEY_SIMPLEX, 0.42, colour, thickness, cv2.LINE_AA)
        tiles.append(_fit(tile, WIDTH, 3 * WIDTH // 4))
    blank = _blank(WIDTH, 3 * WIDTH // 4)
    if len(tiles) < 2:
        return tiles[0] if tiles else blank
    tiles += [blank] * (len(tiles) % 2)
    return np.vstack([np.hstack(tiles[row : row + 2]) for row in range(0, len(tiles), 2)])


def save_picture(image: np.ndarray, path: Path) -> None:
    Image.fromarray(image).save(path)


def _caption(title: str, status: Status, reason: str) -> np.ndarray:
    lines = [(line, 24, (255, 255, 255)) for line in textwrap.wrap(title, 76)]
    lines += [(line, 17, STATUS_COLOURS[status]) for line in textwrap.wrap(f"{status.value}: {reason}", 110)]
    image = Image.new("RGB", (WIDTH, 20 + sum(size + 7 for _, size, _ in lines)), BACKGROUND)
    top = 11
    for line, size, colour in lines:
        ImageDraw.Draw(image).text((14, top), line, colour, _font(size))
        top += size + 7
    return np.asarray(image)


def _close_ups(numbered: Sequence[tuple[int, View]]) -> np.ndarray:
    numbered = numbered[:MAX_CLOSE_UPS]
    columns = 1 if len(numbered) <= 3 else 2
    rows = -(-len(numbered) // columns)
    width, height = (WIDTH - PHOTO_WIDTH) // columns, HEIGHT // rows
    sheet = _blank(WIDTH - PHOTO_WIDTH, HEIGHT)
    for place, (index, view) in enumerate(numbered):
        x, y, w, h = cv2.boundingRect(view.mask.astype(np.uint8))
        zoom = min((width - 4) / (1.6 * w + 24), (height - 4) / (1.6 * h + 24))
        warp = np.array(
            [[zoom, 0, width / 2 - zoom * (x + w / 2)], [0, zoom, height / 2 - zoom * (y + h / 2)]]
        )
        size = (width - 4, height - 4)
        crop = cv2.warpAffine(view.image, warp, size, flags=cv2.INTER_CUBIC, borderValue=BACKGROUND)
        tile = _highlight(crop, cv2.warpAffine(view.mask.astype(np.float32), warp, size) > 0.5, index)
        cv2.putText(
            tile, str(index + 1), (8, 26), cv2.FONT_HERSHEY_SIMPLEX, 0.8, colour_of(index), 2, cv2.LINE_AA
        )
        top, left = place // columns * height + 2, place % columns * width + 4
        sheet[top : top + size[1], left : left + size[0]] = tile
    return sheet


def _highlight(image: np.ndarray, mask: np.ndarray, index: int, ring: bool = False) -> np.ndarray:
    colour, shown = colour_of(index), image.copy()
    pixels, rows = shown.reshape(-1, 3), np.flatnonzero(mask)
    pixels[rows] = 0.55 * pixels[rows] + 0.45 * np.array(colour)
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(shown, outlines, -1, colour, 1, cv2.LINE_AA)
    if ring:
        (x, y), radius = cv2.minEnclosingCircle(np.concatenate(outlines))
        cv2.circle(shown, (round(x), round(y)), round(radius) + 10, colour, 2, cv2.LINE_AA)
    return shown


def _fit(image: np.ndarray, width: int, height: int) -> np.ndarray:
    zoom = min(width / image.shape[1], height / image.shape[0])
    size = max(1, round(image.shape[1] * zoom)), max(1, round(image.shape[0] * zoom))
    canvas = _blank(width, height)
    left, top = (width - size[0]) // 2, (height - size[1]) // 2
    interpolation = cv2.INTER_AREA if zoom < 0.7 else cv2.INTER_CUBIC
    canvas[top : top + size[1], left : left + size[0]] = cv2.resize(image, size, interpolation=interpolation)
    return canvas


def _blank(width: int, height: int) -> np.ndarray:
    return np.tile(np.full((width, 3), BACKGROUND, np.uint8), (height, 1, 1))
