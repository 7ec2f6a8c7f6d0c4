"""Several pictures as one, to choose from."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from wearwhere.core.imaging.photo import Photo
from wearwhere.core.imaging.window import Window

CELL, GAP = 720, 6


def contact_sheet(captioned: Iterable[tuple[str, Photo]]) -> np.ndarray:
    """(H, W, 3) uint8 RGB, from photos of one size. Each is reduced before the next is taken."""
    cells = []
    for caption, photo in captioned:
        cell = photo.view(Window.over(photo.box, CELL, enlarge=True))
        for colour, thickness in (((0, 0, 0), 5), ((255, 255, 255), 2)):
            cv2.putText(
                cell, caption, (12, 36), cv2.FONT_HERSHEY_SIMPLEX, 1, colour, thickness, cv2.LINE_AA
            )
        cells.append(np.pad(cell, ((GAP, GAP), (GAP, GAP), (0, 0))))
    columns = math.ceil(math.sqrt(len(cells)))
    cells += [np.zeros_like(cells[0])] * (-len(cells) % columns)
    return np.vstack([np.hstack(cells[n : n + columns]) for n in range(0, len(cells), columns)])
