"""The colours in which labels and parts are shown."""

import colorsys

import cv2
import numpy as np

from wearwhere.hooks.legend import LEGEND

_FINER = [(128, 176, 255), (255, 160, 224), (96, 96, 0), (160, 255, 160)]
LABEL_COLOURS = np.array([*(colour for _, colour in LEGEND), *_FINER], np.uint8)
"""One RGB row for each `Label`."""

_HUES = [colorsys.hsv_to_rgb(n * 0.382 % 1, 0.85 - 0.2 * (n % 3), 255) for n in range(255)]
DISTINCT_COLOURS = np.array([(0, 0, 0), *_HUES], np.uint8)
"""Black, then 255 colours each unlike the last few: for parts and for people."""


def tinted(pixels: np.ndarray, index: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """`pixels` (H, W, 3) washed with the colours of `index` (H, W), where that is not 0."""
    washed = cv2.addWeighted(pixels, 0.45, colours.take(index, axis=0), 0.55, 0)
    return cv2.copyTo(washed, index, pixels.copy())
