"""Fringes, cords and strands that the labels miss. On a plain backdrop, they are plain to see."""

import cv2
import numpy as np

from wearwhere.core.imaging import grown, spread_nearest, touching

REACH, BACKDROP, GAP = 0.2, 0.12, 0.02  # metres: from the person; a side; between two threads
UNLIKE, PLAIN = 14, 0.03  # levels; the share of the scenery beyond that may stand out


def loose_ends(pixels: np.ndarray, person: np.ndarray, metre: float) -> np.ndarray:
    """The mask of what hangs from the mask `person` in `pixels` (H, W, 3), and ends near them."""
    scenery, near = ~grown(person, 2), grown(person, REACH * metre)
    backdrop = cv2.medianBlur(spread_nearest(pixels, scenery), min(round(BACKDROP * metre), 31) | 1)
    marks = scenery & (cv2.absdiff(pixels, backdrop).max(axis=2) > UNLIKE)
    if np.count_nonzero(marks & ~near) >= PLAIN * np.count_nonzero(~near):
        return np.zeros_like(person)
    joined = grown(marks, GAP * metre / 2)
    return marks & touching(joined, grown(person, GAP * metre + 2)) & ~touching(joined, ~near)
