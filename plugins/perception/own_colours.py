"""The network knows no outfit's colours, but its sure pixels tell them to the doubtful ones."""

import cv2
import numpy as np
from numba import njit

BINS, BANDS = 10, 8  # of brightness and of two hues; from the top of the crop to its bottom
AXES = np.array([[1 / 3, 1 / 3, 1 / 3, 0], [2.5, 0, -2.5, 0.5], [-1.7, 3.4, -1.7, 0.5]], np.float32)
UNSURE, RARE = 0.3, 0.002  # a chance that is not counted; a share below which all are alike
FEW = 30  # pixels: a label with fewer at some height has little say there
AROUND = ((0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))  # alone, each motif would go its own way


def weigh_by_colour(person: np.ndarray, labels: np.ndarray, pixels: np.ndarray) -> None:
    """Sway the chances `person` (H, W) and `labels` (H, W, 16) by `pixels` (H, W, 3) uint8.

    Each label, and the background, gains where the colour is usual for it at that height.
    """
    places = cv2.transform(np.sqrt(cv2.GaussianBlur(pixels, (3, 3), 0.5) / np.float32(256)), AXES)
    light, first, second = cv2.split((BINS * places).clip(0, BINS - 1).astype(np.int32))
    cells = light + BINS * (first + BINS * second)
    counts = _counts(person, labels, cells)
    counts = (_blur(BANDS, 0.8) @ counts.reshape(BANDS, -1)).reshape(counts.shape)
    for axis in range(3):
        counts = (_blur(BINS, 0.5) @ counts.reshape(BANDS * BINS**axis, BINS, -1)).reshape(
            counts.shape
        )
    shares = counts / (counts.sum(axis=1, keepdims=True) + FEW)
    _sway(person, labels, cells, (shares + RARE) ** (1 / len(AROUND)))


def _blur(size: int, sigma: float) -> np.ndarray:
    steps = np.arange(size, dtype=np.float32)
    gaps = np.abs(steps[:, None] - steps) / sigma
    return np.exp(-0.5 * gaps**2) * (gaps < 3) / np.float32(2.5 * sigma)


@njit(cache=True, nogil=True, fastmath=True)
def _counts(person: np.ndarray, labels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """(BANDS, BINS**3, 17): the sure pixels of each label, from the background on."""
    height, width, kinds = labels.shape
    counts = np.zeros((BANDS, BINS**3, kinds + 1), np.float32)
    for y in range(height):
        for x in range(width):
            band, cell, own = y * BANDS // height, cells[y, x], person[y, x]
            counts[band, cell, 0] += (1 - own) ** 4
            for kind in range(kinds if own > UNSURE else 0):
                chance = own * labels[y, x, kind]
                if chance > UNSURE:
                    counts[band, cell, kind + 1] += chance**4
    return counts


@njit(cache=True, nogil=True, fastmath=True)
def _sway(person: np.ndarray, labels: np.ndarray, cells: np.ndarray, gains: np.ndarray) -> None:
    height, width, kinds = labels.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if person[y, x] < RARE:
                continue
            band, behind = y * BANDS // height, 1 - person[y, x]
            for down, across in AROUND:
                cell = cells[y + down, x + across]
                behind *= gains[band, cell, 0]
                for kind in range(kinds):
                    labels[y, x, kind] *= gains[band, cell, kind + 1]
            total = labels[y, x].sum()
            for kind in range(kinds):
                labels[y, x, kind] /= total
            person[y, x] *= total / (person[y, x] * total + behind)
