"""Making a coarse map follow the photo's own edges."""

import cv2
import numpy as np
from numba import njit

from wearwhere.core.imaging.photo import Photo
from wearwhere.core.imaging.regions import borders
from wearwhere.core.imaging.window import Window

REACH = 3  # samples to each side, a little under a coarse pixel apart
COLOUR_SPREAD = 14.0
DOUBTFUL_SAY = 0.15  # of a sample that is itself near a border


def enlarge_index(index: np.ndarray, window: Window, photo: Photo, to: Window) -> np.ndarray:
    """Carry the uint8 map `index` to a finer grid, with its borders on the edges in `photo`."""
    if to.scale < 1.05 * window.scale:
        return window.carry(index, to)
    masks = [(index == value) * np.uint8(255) for value in range(int(index.max()) + 1)]
    chances = cv2.merge([cv2.GaussianBlur(mask, (3, 3), 0) for mask in masks])
    return decide_finely(index, chances.reshape(*index.shape, -1), window, photo, to)


def decide_finely(
    index: np.ndarray, chances: np.ndarray, window: Window, photo: Photo, to: Window
) -> np.ndarray:
    """`index` (h, w) on the grid `to`, each pixel near a border on the side whose colours it has.

    `chances` (h, w, K), in any unit, is how likely each value was before colour was heard.
    """
    doubtful = window.carry(borders(index), to)
    to_coarse = window.matrix @ to.inverse
    step = max(0.8 * to.scale / window.scale, 1.0)
    return _decide(window.carry(index, to), doubtful, photo.view(to), chances, to_coarse, step)


@njit(cache=True, nogil=True, fastmath=True)
def _decide(
    index: np.ndarray,
    doubtful: np.ndarray,
    pixels: np.ndarray,
    chances: np.ndarray,
    to_coarse: np.ndarray,
    step: float,
) -> np.ndarray:
    height, width = index.shape
    rows, columns, kinds = chances.shape
    decided = index.copy()
    alike, heard = np.zeros(kinds, np.float32), np.zeros(kinds, np.float32)
    offsets = np.rint(np.arange(-REACH, REACH + 1) * step).astype(np.int64)
    for y in range(height):
        for x in range(width):
            if not doubtful[y, x]:
                continue
            alike[:], heard[:] = 0, 0
            for row, down in enumerate(offsets):
                for across in range(1 - row % 2, len(offsets), 2):  # a chequerboard is enough
                    i, j = y + down, x + offsets[across]
                    if 0 <= i < height and 0 <= j < width:
                        unlike = 0.0
                        for c in range(3):
                            unlike += (float(pixels[i, j, c]) - pixels[y, x, c]) ** 2
                        say = DOUBTFUL_SAY if doubtful[i, j] else 1.0
                        alike[index[i, j]] += say / (1 + unlike / (3 * COLOUR_SPREAD**2)) ** 2
                        heard[index[i, j]] += say
            u = min(max(x * to_coarse[0, 0] + to_coarse[0, 2], 0), columns - 1)
            v = min(max(y * to_coarse[1, 1] + to_coarse[1, 2], 0), rows - 1)
            top, left = int(v), int(u)
            bottom, right = min(top + 1, rows - 1), min(left + 1, columns - 1)
            u, v, best = u - left, v - top, 0.0
            for kind in range(kinds):
                if heard[kind] > 0:
                    above = chances[top, left, kind] * (1 - u) + chances[top, right, kind] * u
                    below = chances[bottom, left, kind] * (1 - u) + chances[bottom, right, kind] * u
                    score = (above * (1 - v) + below * v) * (alike[kind] / heard[kind] + 0.02)
                    if score > best:
                        best, decided[y, x] = score, kind
    return decided
