"""The `enlarge` hook without learning: interpolation, and an unsharp mask."""

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import crisped


@hookimpl
def enlarge(pixels: np.ndarray) -> np.ndarray:
    return crisped(cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), 2)
