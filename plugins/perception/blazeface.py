"""Faces, from Google's full-range BlazeFace over tiles of several sizes."""

import math
from collections.abc import Iterator

import numpy as np

from wearwhere.core import ModelStore
from wearwhere.core.imaging import Box, Photo, Window
from wearwhere.hooks.people import Head
from wearwhere.plugins.perception.lite import lite_network, sigmoid

ANCHOR_STRIDE = 4
LEAST_SCORE = 0.5


def find_faces(models: ModelStore, photo: Photo, tiles: list[Box]) -> list[tuple[float, Head]]:
    """(score, head) for every hit in the square `tiles`. One face gives many hits."""
    network = lite_network(models.path("blazeface"))
    cells = network.side // ANCHOR_STRIDE
    hits = []
    for tile in tiles:
        window = Window(tile, network.side, network.side)
        boxes, logits = network(photo.view(window) / np.float32(127.5) - 1)
        scores = sigmoid(logits[:, 0])
        for anchor in np.flatnonzero(scores > LEAST_SCORE):
            row, column = divmod(anchor, cells)
            centre = (np.array([column, row]) + 0.5) * ANCHOR_STRIDE + boxes[anchor, :2] - 0.5
            x, y = window.to_photo(centre).tolist()
            hits.append((float(scores[anchor]), Head(x, y, float(boxes[anchor, 2]) / window.scale)))
    return hits


def tiles_over(box: Box, side: float, overlap: float = 0.2) -> Iterator[Box]:
    """Squares of `side` that cover `box`, sharing at least `overlap` of it with each neighbour."""

    def starts(start: float, length: float) -> list[float]:
        if length <= side:
            return [start + (length - side) / 2]
        count = math.ceil((length - side) / (side * (1 - overlap))) + 1
        return np.linspace(start, start + length - side, count).tolist()

    for y in starts(box[1], box[3]):
        for x in starts(box[0], box[2]):
            yield (x, y, side, side)
