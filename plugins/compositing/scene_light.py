"""The `harmonise` hook without learning.

Matching the clothes' own colours would repaint them, so only the photos around them are compared.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Window, area_around, blend, grown, intersect_boxes, softened
from wearwhere.hooks.figures import Figure, Painting
from wearwhere.hooks.labels import Part

MOST_EXPOSURE, MOST_CAST, MOST_HAZE = 0.9, 0.2, 24.0  # as log gains, and levels
MONOCHROME = 3.0  # levels of colour, beyond any tint, below which a photo has none
MOST_BLUR, MOST_GRAIN = 0.004, 8.0  # metres; levels
CLEARLY = 1.45  # times: clothes differ in how crisp they look, so less is not the camera
CRISP = 0.5  # pixels: the least width of a resampled edge
SAMPLE = 320  # full-size pixels a side, on which sharpness and grain are judged


@dataclass(frozen=True)
class Light:
    """A photo's darkest level, its white (3,) as RGB, and whether it has any colour."""

    black: float
    white: np.ndarray
    monochrome: bool

    @classmethod
    def of(cls, figure: Figure) -> "Light":
        photo = figure.photo
        colours = photo.view(Window.over(photo.box, 96)).reshape(-1, 3).astype(np.float32) + 1
        grey = colours.mean(axis=1)
        # Things that are bright and nearly neutral are the likeliest to be white.
        saturation = np.ptp(colours, axis=1) / colours.max(axis=1)
        weights = grey**2 * np.exp(-((saturation / 0.25) ** 2)) * (grey < 250) + 1e-6
        cast = np.average(colours, axis=0, weights=weights) + 1e-3
        # A bright sky says little of the light on a person, so the person has half the say.
        own = figure.pixels[::4, ::4][figure.labels[::4, ::4] > 0].max(axis=1)
        level = np.sqrt(np.percentile(grey, 95) * np.percentile([*own, 1], 99))
        tinted = np.polynomial.polynomial.polyfit(grey, colours, [0, 1, 2], rcond=1e-9, full=True)[
            0
        ]
        leftover = colours - np.polynomial.polynomial.polyval(grey, tinted).T
        monochrome = np.percentile(np.abs(leftover), 99.5) < MONOCHROME
        return cls(
            float(np.percentile(grey, 1)), cast / cast.mean() * max(level, 1), bool(monochrome)
        )


@hookimpl
def harmonise(
    source: Figure, target: Figure, painting: Painting, cloth: np.ndarray, amount: float, seed: int
) -> Painting:
    window = painting.window
    alpha = target.window.carry(softened(cloth, 0.7), window, smooth=True)
    area = area_around(alpha > 0)
    pixels, alpha = painting.pixels.copy(), alpha[area]
    toned = _in_light(pixels[area], Light.of(source), Light.of(target), amount)
    # Sharpness and grain change no colour, so they are matched in full by the middle of the range.
    toned = _with_texture(toned, source, target, min(2 * amount, 1), seed)
    pixels[area] = blend(pixels[area], toned, alpha)
    return replace(painting, pixels=pixels)


def _in_light(pixels: np.ndarray, theirs: Light, ours: Light, amount: float) -> np.ndarray:
    ratio = np.log(ours.white / theirs.white)
    cast = (ratio - ratio.mean()).clip(-MOST_CAST, MOST_CAST)
    gain = np.exp(amount * (ratio.mean().clip(-MOST_EXPOSURE, MOST_EXPOSURE / 3) + cast))
    haze = amount * np.clip(ours.black - theirs.black, -MOST_HAZE / 3, MOST_HAZE)
    linear = np.diag(gain * (1 - haze / 255))
    if ours.monochrome:
        grey = np.outer(ours.white / ours.white.mean(), [0.299, 0.587, 0.114]) * gain.mean()
        linear += min(2 * amount, 1) * (grey - linear)
    return cv2.transform(pixels, np.column_stack([linear, np.full(3, haze)]))


def _with_texture(
    pixels: np.ndarray, source: Figure, target: Figure, strength: float, seed: int
) -> np.ndarray:
    """Soften and add grain where the target's photo has clearly more of either."""
    theirs, ours = _blur_and_grain(source), _blur_and_grain(target)
    if ours is None or theirs is None:
        return pixels
    zoom = target.fit.pixels_per_metre / source.fit.pixels_per_metre
    blur = np.sqrt(max(ours[0] ** 2 - (CLEARLY * max(zoom * theirs[0], CRISP)) ** 2, 0))
    blur = strength * min(blur, MOST_BLUR * target.fit.pixels_per_metre)
    left = theirs[1] * min(zoom, 1 / zoom)  # resampling, either way, smooths grain
    if blur > 0.3:
        pixels, left = cv2.GaussianBlur(pixels, (0, 0), blur), left / (1 + 4 * blur**2)
    grain = strength * min(np.sqrt(max(ours[1] ** 2 - (CLEARLY * left) ** 2, 0)), MOST_GRAIN)
    if grain > 0.5:
        noise = grain * np.random.default_rng(seed).standard_normal(pixels.shape[:2], np.float32)
        pixels = cv2.add(pixels, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
    return pixels


def _blur_and_grain(figure: Figure) -> tuple[float, float] | None:
    """Around the head and chest: the sharpest edges' width in pixels, and the noise in levels."""
    x, y = figure.fit.camera.project(figure.fit.joints[Part.NECK.joint])
    box = intersect_boxes((x - SAMPLE / 2, y - SAMPLE / 2, SAMPLE, SAMPLE), figure.photo.box)
    window = Window.over(box)
    mask = figure.window.carry(grown(figure.labels > 0, 2), window)
    if min(box[2:]) == 0 or mask.sum() < 400:
        return None
    grey = cv2.cvtColor(figure.photo.pixels[window.slices], cv2.COLOR_RGB2GRAY).astype(np.float32)
    # Between two known blurs, an edge's slope falls by a ratio that gives its own width.
    fine, coarse = 0.8, 1.8
    slopes = []
    for sigma in (fine, coarse):
        smooth = cv2.GaussianBlur(grey, (0, 0), sigma)
        slope = cv2.magnitude(
            cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1)
        )
        slopes.append(slope[mask])
    low, high = np.percentile(slopes[1], (30, 96))
    edges = slopes[1] >= high
    ratio = max(float(np.percentile(slopes[0][edges] / (slopes[1][edges] + 1e-3), 75)), 1.03) ** 2
    width = np.sqrt(max((coarse**2 - ratio * fine**2) / (ratio - 1), 0))
    bumps = np.abs(cv2.Laplacian(grey, -1))[mask][slopes[1] <= low]
    return float(width), float(np.median(bumps) / (0.6745 * np.sqrt(20)))
