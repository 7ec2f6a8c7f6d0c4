"""A first guess at hidden scenery, which carries kerbs and steps across the gap."""

import cv2
import numpy as np
from numba import njit

from wearwhere.core.imaging import blend, spread_smoothly

SLOPES = (-0.3, 0.3, -0.12, 0.12, 0)  # the last has the last word
UNLIKE = 30.0  # levels between a line's two ends at which it is half believed


def across_gaps(pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`pixels` (H, W, 3) uint8, continued beyond the mask `known`."""
    smooth = spread_smoothly(pixels, known, hold=4)
    size = tuple((side + 1) // 2 for side in known.shape[::-1])
    small = cv2.blur(cv2.resize(smooth, size, interpolation=cv2.INTER_AREA), (3, 1))
    solid = cv2.resize(known.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT) > 0
    guess = small
    for slope in SLOPES:
        colours, unlike = _along(small, solid, slope)
        # One line can join two ends that are alike by chance. Its neighbours must agree.
        belief = 1 / (1 + (cv2.blur(unlike, (3, 9)) / UNLIKE) ** 4)
        guess = blend(guess, colours, belief)
    guess = cv2.resize(cv2.convertScaleAbs(guess), known.shape[::-1])
    return cv2.copyTo(pixels, known.view(np.uint8), guess)


@njit(cache=True, nogil=True, fastmath=True)
def _along(image: np.ndarray, known: np.ndarray, slope: float) -> tuple[np.ndarray, np.ndarray]:
    """Each gap bridged on lines of this `slope`, and (H, W) how unlike their two ends are."""
    height, width = known.shape
    lines, misses = image.copy(), (4 * UNLIKE * ~known).astype(np.float32)
    rises = np.rint(slope * np.arange(width)).astype(np.int64)
    for first in range(-rises.max(), height - rises.min()):
        start = -1
        for x in range(width):
            y = first + rises[x]
            if not (0 <= y < height and known[y, x]):
                continue
            if 0 <= start < x - 1:
                left, right = image[first + rises[start], start], image[y, x]
                unlike = np.abs(left - right).mean()
                for between in range(start + 1, x):
                    share, row = (between - start) / (x - start), first + rises[between]
                    for c in range(3):
                        lines[row, between, c] = left[c] + share * (right[c] - left[c])
                    misses[row, between] = unlike
            start = x
    return lines, misses
