"""The `matte` hook: a small network moves a rough outline onto the photo's edge, strands and all.

It looks only at tiles along the outline, at each doubling of size, so its cost follows the
outline's length and not the photo's area.
"""

from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import hookimpl, onnx_session
from wearwhere.core.imaging import Photo, Window, borders, grown, softened
from wearwhere.hooks.labels import Label, Labels

WEIGHTS = Path(__file__).parent / "weights" / "edges.onnx"
FIRST_SIZE = 1000  # pixels along the window's longer side, at which the parser misses by a few
REACH = 7  # pixels that the edge may move at each size
TILE, MARGIN = 48, 8
CHANNELS = 5


@hookimpl
def matte(photo: Photo, labels: Labels, window: Window) -> np.ndarray:
    sizes = [window]
    while max(sizes[0].shape) > FIRST_SIZE:
        sizes.insert(0, sizes[0].resized(0.5))
    grid, alpha = labels.window, cv2.convertScaleAbs(softened(labels.index > 0, 0.7), alpha=255)
    hair = grown(labels.index == Label.HAIR, 2)
    for size in sizes:
        rough = grid.carry(alpha, size, smooth=True) > 127
        rough = _to_the_frame(rough, photo.inside(size))
        grid, alpha = size, _refined(photo.view(size), rough, labels.window.carry(hair, size))
    return alpha


def describe(pixels: np.ndarray, rough: np.ndarray, hair: np.ndarray) -> np.ndarray:
    """The network's input, (H, W, CHANNELS) uint8."""
    masks = (cv2.blur(mask * np.uint8(255), (5, 5)) for mask in (rough, hair))
    return cv2.merge([*cv2.split(pixels), *masks])


def _to_the_frame(rough: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Where the photo ends there is no edge to find."""
    return rough if inside.all() else rough | (grown(rough, 2 * REACH) & ~inside)


def _refined(pixels: np.ndarray, rough: np.ndarray, hair: np.ndarray) -> np.ndarray:
    height, width = rough.shape
    doubtful = grown(borders(rough.view(np.uint8)), REACH)
    rows, columns = -(-height // TILE), -(-width // TILE)
    spare = rows * TILE - height, columns * TILE - width
    busy = np.pad(doubtful, [(0, extra) for extra in spare]).reshape(rows, TILE, columns, TILE)
    corners = TILE * np.argwhere(busy.any(axis=(1, 3)))
    alpha = rough * np.uint8(255)
    padding = MARGIN, MARGIN + spare[0], MARGIN, MARGIN + spare[1]
    inputs = cv2.copyMakeBorder(describe(pixels, rough, hair), *padding, cv2.BORDER_REPLICATE)
    side = TILE + 2 * MARGIN
    for batch in np.array_split(corners, len(corners) // 16 + 1) if len(corners) else ():
        tiles = np.stack([inputs[y : y + side, x : x + side] for y, x in batch])
        planes = tiles.transpose(0, 3, 1, 2).astype(np.float32, order="C")
        (answers,) = onnx_session(WEIGHTS).run(None, {"inputs": planes})
        for (y, x), answer in zip(batch, answers[:, 0, MARGIN:, MARGIN:], strict=True):
            own = np.s_[y : y + TILE, x : x + TILE]
            shape = alpha[own].shape
            levels = cv2.convertScaleAbs(answer[: shape[0], : shape[1]].clip(0, 1), alpha=255)
            np.copyto(alpha[own], levels, where=doubtful[own])
    return alpha
