"""Making a coarse map follow the photo's own edges."""

import numpy as np
from numba import njit

from wearwhere.core.imaging.photo import Photo
from wearwhere.core.imaging.regions import borders
from wearwhere.core.imaging.window import Window

REACH = 2  # coarse pixels
COLOUR_SPREAD = 18.0


def enlarge_index(index: np.ndarray, window: Window, photo: Photo, to: Window) -> np.ndarray:
    """Carry the uint8 map `index` to a finer grid, with its borders on the edges in `photo`."""
    enlarged = window.carry(index, to)
    if to.scale > 1.05 * window.scale:
        rows, columns = np.nonzero(window.carry(borders(index), to))
        at = window.from_photo(to.to_photo(np.stack([columns, rows], axis=1)))
        colours = photo.view(to)[rows, columns]
        enlarged[rows, columns] = _vote(index, photo.view(window), at, colours)
    return enlarged


@njit(cache=True)
def _vote(index: np.ndarray, coarse: np.ndarray, at: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Joint bilateral upsampling: coarse pixels vote by their nearness in place and in colour."""
    winners = np.zeros(len(at), np.uint8)
    votes = np.zeros(int(index.max()) + 1)
    for n, (x, y) in enumerate(at):
        votes[:] = 0
        for row in range(int(y + 1) - REACH, int(y + 1) + REACH):
            for column in range(int(x + 1) - REACH, int(x + 1) + REACH):
                i, j = min(max(row, 0), len(index) - 1), min(max(column, 0), index.shape[1] - 1)
                unlike = 0.0
                for channel in range(3):
                    unlike += (float(coarse[i, j, channel]) - colours[n, channel]) ** 2
                near = max(REACH - abs(row - y), 0) * max(REACH - abs(column - x), 0)
                votes[index[i, j]] += near / (1 + unlike / (3 * COLOUR_SPREAD**2))
        winners[n] = votes.argmax()
    return winners
