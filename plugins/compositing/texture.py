"""A photo's blur and grain, and giving them to pixels from another."""

from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core.imaging import Photo, Window, grown, intersect_boxes

MOST_BLUR, MOST_GRAIN = 0.004, 8.0  # metres; levels
CRISP = 0.5  # pixels: the least width of a resampled edge
CALMEST = 3.0  # that measure, on a plain grey with noise of one level
SHARPENING, OVERSHOOT = 1.8, 0.4
SAMPLE = 320  # full-size pixels a side, on which they are judged


class Texture(NamedTuple):
    """The sharpest edges' width in pixels, and the noise in levels."""

    blur: float
    grain: float

    def enlarged(self, zoom: float) -> Texture:
        return Texture(zoom * self.blur, self.grain * min(zoom, 1 / zoom))  # either way smooths it


def texture_around(
    photo: Photo, centre: np.ndarray, people: np.ndarray, grid: Window
) -> Texture | None:
    """Of the mask `people`, on `grid`, near the photo point `centre`. None if too little shows."""
    x, y = centre.tolist()
    box = intersect_boxes((x - SAMPLE / 2, y - SAMPLE / 2, SAMPLE, SAMPLE), photo.box)
    window = Window.over(box)
    mask = grid.carry(grown(people, 2), window)
    if min(box[2:]) == 0 or mask.sum() < 400:
        return None
    grey = cv2.cvtColor(photo.pixels[window.slices], cv2.COLOR_RGB2GRAY).astype(np.float32)
    # Between two known blurs, an edge's slope falls by a ratio that gives its own width.
    fine, coarse = 0.8, 1.8
    slopes = []
    for sigma in (fine, coarse):
        smooth = cv2.GaussianBlur(grey, (0, 0), sigma)
        slope = cv2.magnitude(
            cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1)
        )
        slopes.append(slope[mask])
    edges = slopes[1] >= np.percentile(slopes[1], 96)
    ratio = max(float(np.percentile(slopes[0][edges] / (slopes[1][edges] + 1e-3), 75)), 1.03) ** 2
    width = np.sqrt(max((coarse**2 - ratio * fine**2) / (ratio - 1), 0))
    # Grain is what is left in the calmest places, on anyone or not. A knit or a print is not.
    bumps = cv2.blur(np.abs(cv2.Laplacian(grey, -1)), (7, 7))
    exposed = np.abs(cv2.blur(grey, (7, 7)) - 135) < 105
    places = (bumps[where] for where in (exposed, exposed & mask) if where.any())
    grain = min((np.percentile(each, 12) for each in places), default=0) / CALMEST
    return Texture(float(width), float(grain))


def lacking(has: Texture, wanted: Texture, clearly: float, metre: float, amount: float) -> Texture:
    """What to add, where `wanted` has `clearly` times more. `amount` is that of `harmonise`.

    The blur is negative where there is clearly too much.
    """
    # Blur and grain change no colour, so they are matched in full by the middle of the range.
    strength = min(2 * amount, 1)
    blur = np.sqrt(max(wanted.blur**2 - (clearly * max(has.blur, CRISP)) ** 2, 0))
    blur = strength * min(blur, MOST_BLUR * metre)
    blur = blur if blur > 0.3 else 0
    left = has.grain / (1 + 4 * blur**2)
    excess = np.sqrt(max(has.blur**2 - (clearly * max(wanted.blur, CRISP)) ** 2, 0))
    blur -= strength * min(excess, max(MOST_BLUR * metre, CRISP)) * (excess > 0.6 * CRISP)
    grain = strength * min(np.sqrt(max(wanted.grain**2 - (clearly * left) ** 2, 0)), MOST_GRAIN)
    return Texture(float(blur), float(grain) if grain > 0.5 else 0)


def _sharpened(pixels: np.ndarray, blur: float) -> np.ndarray:
    """Edges are made steeper, but stay within the colours around them, so that no halo shows."""
    blurred = cv2.GaussianBlur(pixels, (0, 0), max(blur, 1.4 * CRISP))
    sharper = cv2.addWeighted(pixels, 1 + SHARPENING, blurred, -SHARPENING, 0)
    around = np.ones((2 * max(round(blur), 1) + 1,) * 2)
    held = cv2.min(cv2.max(sharper, cv2.erode(pixels, around)), cv2.dilate(pixels, around))
    return cv2.addWeighted(held, 1 - OVERSHOOT, sharper, OVERSHOOT, 0)


def with_texture(pixels: np.ndarray, added: Texture, seed: int) -> np.ndarray:
    """`pixels` (H, W, 3) uint8, or an alpha (H, W), which takes no grain."""
    if added.blur > 0:
        pixels = cv2.GaussianBlur(pixels, (0, 0), added.blur)
    elif added.blur:
        pixels = _sharpened(pixels, -added.blur)
    if added.grain and pixels.ndim == 3:
        noise = np.random.default_rng(seed).standard_normal(pixels.shape[:2], np.float32)
        pixels = cv2.add(pixels, cv2.merge([added.grain * noise] * 3), dtype=cv2.CV_8U)
    return pixels
