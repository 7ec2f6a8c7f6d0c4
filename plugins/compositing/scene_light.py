"""The `harmonise` hook without learning.

Matching the clothes' own colours would repaint them, so only the photos around them are compared.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import area_around, blend, softened
from wearwhere.hooks.figures import Figure, Painting
from wearwhere.hooks.labels import Part
from wearwhere.plugins.compositing.monochrome import glance, toned_like
from wearwhere.plugins.compositing.texture import Texture, lacking, texture_around, with_texture

MOST_EXPOSURE, MOST_CAST, MOST_HAZE = 0.9, 0.2, 24.0  # as log gains, and levels
CLEARLY = 1.45  # times: clothes differ in how crisp they look, so less is not the camera


@dataclass(frozen=True)
class Light:
    """A photo's darkest level and its white (3,) as RGB."""

    black: float
    white: np.ndarray

    @classmethod
    def of(cls, figure: Figure) -> Light:
        colours = glance(figure.photo) + 1
        grey = colours.mean(axis=1)
        # Things that are bright and nearly neutral are the likeliest to be white.
        saturation = np.ptp(colours, axis=1) / colours.max(axis=1)
        weights = grey**2 * np.exp(-((saturation / 0.25) ** 2)) * (grey < 250) + 1e-6
        cast = np.average(colours, axis=0, weights=weights) + 1e-3
        # A bright sky says little of the light on a person, so the person has half the say.
        own = figure.pixels[::4, ::4][figure.labels[::4, ::4] > 0].max(axis=1)
        level = np.sqrt(np.percentile(grey, 95) * np.percentile([*own, 1], 99))
        return cls(float(np.percentile(grey, 1)), cast / cast.mean() * max(level, 1))


@hookimpl
def harmonise(
    source: Figure, target: Figure, painting: Painting, cloth: np.ndarray, amount: float, seed: int
) -> Painting:
    window = painting.window
    alpha = target.window.carry(softened(cloth, 0.7), window, smooth=True)
    area = area_around(alpha > 0)
    pixels, alpha = painting.pixels.copy(), alpha[area]
    toned = _in_light(pixels[area], Light.of(source), Light.of(target), amount)
    toned = toned_like(toned, target.photo, amount)
    if (theirs := _texture(source)) and (ours := _texture(target)):
        metre = target.fit.pixels_per_metre
        has = theirs.enlarged(metre / source.fit.pixels_per_metre)
        toned = with_texture(toned, lacking(has, ours, CLEARLY, metre, amount), seed)
    pixels[area] = blend(pixels[area], toned, alpha)
    return replace(painting, pixels=pixels)


def _in_light(pixels: np.ndarray, theirs: Light, ours: Light, amount: float) -> np.ndarray:
    ratio = np.log(ours.white / theirs.white)
    cast = (ratio - ratio.mean()).clip(-MOST_CAST, MOST_CAST)
    # Exposure changes no hue, so it is matched sooner.
    gain = np.exp(
        amount**0.6 * ratio.mean().clip(-MOST_EXPOSURE, MOST_EXPOSURE / 3) + amount * cast
    )
    haze = amount * np.clip(ours.black - theirs.black, -MOST_HAZE / 3, MOST_HAZE)
    linear = np.diag(gain * (1 - haze / 255))
    return cv2.transform(pixels, np.column_stack([linear, np.full(3, haze)]))


def _texture(figure: Figure) -> Texture | None:
    neck = figure.fit.camera.project(figure.fit.joints[Part.NECK.joint])
    return texture_around(figure.photo, neck, figure.labels > 0, figure.window)
