"""Finding, by colour, the wisps and straps that the parser left outside a thing's mask."""

import cv2
import numpy as np

from wearwhere.core.imaging import area_around, grown, nearest_in, spread_nearest, touching


def lookalikes(
    pixels: np.ndarray, thing: np.ndarray, ground: np.ndarray, reach: float
) -> np.ndarray:
    """Bits of the mask `ground` that run on from `thing` in its colour, and end within `reach`."""
    found = np.zeros_like(thing)
    if not thing.any():
        return found
    area = area_around(thing, 2 * reach)
    pixels, thing, ground = pixels[area], thing[area], ground[area]
    inner = grown(thing, -2)
    nearest, distance = nearest_in(inner | (thing & ~grown(inner, 4)))
    beside = ground & (distance < reach)
    theirs = spread_nearest(cv2.medianBlur(pixels, 5), ground & (distance >= reach))[beside]
    own = pixels.reshape(-1, 3).take(nearest[beside], axis=0)
    like, unlike = (np.abs(pixels[beside].astype(np.int16) - c).sum(axis=1) for c in (own, theirs))
    alike = np.zeros_like(thing)
    alike[beside] = 3 * like + 60 < unlike
    # What runs on to the limit is a shadow, a kerb or a stripe, not a scrap.
    alike &= ~touching(alike, distance > reach - 2)
    found[area] = touching(alike, grown(thing, 2))
    return found
