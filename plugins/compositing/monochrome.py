"""Black-and-white photos, toned ones included."""

import cv2
import numpy as np
from numpy.polynomial import polynomial

from wearwhere.core.imaging import Photo

LEAST_COLOUR = 3.0  # levels, beyond any tint
LEAST_CONTRAST = 14


def glance(photo: Photo) -> np.ndarray:
    """A few thousand of the photo's colours, (N, 3) float32."""
    pixels = photo.reduced(min(96 / max(photo.box), 1))[0]
    return pixels.reshape(-1, 3).astype(np.float32)


def toned_like(pixels: np.ndarray, photo: Photo, amount: float) -> np.ndarray:
    """`pixels` (H, W, 3) in the one tint of `photo`, if it has no other colour."""
    colours = glance(photo)
    grey = colours.mean(axis=1)
    tint = polynomial.polyfit(grey, colours - grey[:, None], [0, 1, 2], rcond=1e-9, full=True)[0]
    leftover = colours - grey[:, None] - polynomial.polyval(grey, tint).T
    # A bare wall has one colour too, but no picture in it.
    if np.percentile(np.abs(leftover), 99.5) >= LEAST_COLOUR or grey.std() < LEAST_CONTRAST:
        return pixels
    levels = np.arange(256)
    table = levels[:, None] + polynomial.polyval(levels.clip(grey.min(), grey.max()), tint).T
    drained = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    toned = cv2.LUT(drained, table.round().clip(0, 255).astype(np.uint8)[None])
    strength = min(2 * amount, 1)
    return cv2.addWeighted(toned, strength, pixels, 1 - strength, 0)
