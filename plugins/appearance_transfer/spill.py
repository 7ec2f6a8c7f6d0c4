"""The old clothes show between the ends of the hair, finer than any matte. Their colour must go."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    LUMA,
    Area,
    Window,
    area_around,
    distance_to,
    grown,
    mean_nearby,
    softened,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, Label, among

REACH = 0.05  # metres into the hair
PALER, MOST_DIMMED = 40, 0.45  # levels by which cloth outshines hair; a share
LEAST_HUE, FAINT = 0.2, 0.12  # a difference of log colour ratios; a share of it


def despilled(
    pixels: np.ndarray, window: Window, target: Figure, old: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`pixels` on `window` with the hair's own colour beside the mask `old`, and what changed.

    `old` is on the target's grid.
    """
    hair, reach = target.labels == Label.HAIR, REACH * target.metre
    changed, beside = np.zeros(window.shape, bool), grown(old, reach)
    near, clear = grown(hair, 4) & (hair | old) & beside, grown(hair, -2) & ~beside
    if not near.any() or not clear.any():
        return pixels, changed
    area = area_around(near, reach)
    grid, own = target.window.part(area), np.median(_hues(target.pixels[clear][None])[0], axis=0)
    cloth = grown(old[area], -2) & ~near[area]
    ways = (mean_nearby(_hues(target.pixels[area]), cloth, 1.5 * reach) - own).astype(np.float32)
    ways *= ((np.linalg.norm(ways, axis=2) > LEAST_HUE) & grown(cloth, reach))[..., None]

    under = window.area_under(target.window.part(area_around(near, 2)))
    part, colours = window.part(under), pixels[under]
    ways = grid.carry(ways, part, smooth=True)
    # Off the shoulders, it is scenery that shows through the hair.
    backed = target.raster.mask[area] | grown(old[area], reach / 4)
    weight = grid.carry(softened(near[area] & backed, 1), part, smooth=True)
    shares = ((_hues(colours) - own) * ways).sum(axis=2) / (np.square(ways).sum(axis=2) + 0.01)
    shares = (cv2.blur(shares, (3, 3)) - FAINT).clip(0, 1) * weight / (1 - FAINT)
    tinted = (colours + np.float32(20)) * np.exp(-shares[..., None] * ways) - 20
    before, after = (cv2.transform(image, LUMA[None]) + 1.0 for image in (colours, tinted))
    dimming = grid.carry(_dimming(target, area, hair[area], old[area], cloth), part, smooth=True)
    dimming *= weight
    tinted *= ((1 - dimming) * before / after.clip(1))[..., None]
    pixels = pixels.copy()
    changed[under] = (shares > 0.02) | (dimming > 0.02)
    np.copyto(pixels[under], cv2.convertScaleAbs(tinted.clip(0)), where=changed[under][..., None])
    return pixels, changed


def _dimming(
    target: Figure, area: Area, hair: np.ndarray, old: np.ndarray, cloth: np.ndarray
) -> np.ndarray:
    """The share of the `hair`'s light that came from pale `cloth`. Smooth, to keep the strands."""
    grey, reach = cv2.cvtColor(target.pixels[area], cv2.COLOR_RGB2GRAY), REACH * target.metre
    worn = among(target.labels[area], GARMENTS)  # a new face is as pale as the old
    depth, cloth = distance_to(old & worn) / reach, cloth & worn
    own, behind = (mean_nearby(grey, mask, 1.5 * reach) for mask in (hair & (depth > 0.3), cloth))
    here = mean_nearby(grey, grown(hair, 1), reach / 8)
    sure = ((behind - own) / PALER - 1).clip(0, 1) * (1.6 - 1.6 * depth).clip(0, 1) * (own > 0)
    return sure * (1 - own / (here + 1)).clip(0, MOST_DIMMED)


def _hues(colours: np.ndarray) -> np.ndarray:
    """`colours` (H, W, 3) uint8 as logs, less their mean."""
    return cv2.transform(cv2.log(colours + np.float32(20)), np.eye(3) - 1 / 3)
