"""The old clothes show between the ends of the hair, finer than any matte. Their hue must go."""

import cv2
import numpy as np

from wearwhere.core.imaging import LUMA, Window, area_around, grown, mean_nearby, softened
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label

REACH = 0.05  # metres into the hair
LEAST_HUE, FAINT = 0.2, 0.12  # a difference of log colour ratios; a share of it


def despilled(
    pixels: np.ndarray, window: Window, target: Figure, old: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`pixels` on `window` with the hair's own hue beside the mask `old`, and a mask of the change.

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
    weight = grid.carry(softened(near[area], 1), part, smooth=True)
    shares = ((_hues(colours) - own) * ways).sum(axis=2) / (np.square(ways).sum(axis=2) + 0.01)
    shares = (cv2.blur(shares, (3, 3)) - FAINT).clip(0, 1) * weight / (1 - FAINT)
    tinted = (colours + np.float32(20)) * np.exp(-shares[..., None] * ways) - 20
    before, after = (cv2.transform(image, LUMA[None]) + 1.0 for image in (colours, tinted))
    tinted *= (before / after.clip(1))[..., None]
    pixels = pixels.copy()
    changed[under] = shares > 0.02
    np.copyto(pixels[under], cv2.convertScaleAbs(tinted.clip(0)), where=changed[under][..., None])
    return pixels, changed


def _hues(colours: np.ndarray) -> np.ndarray:
    """`colours` (H, W, 3) uint8 as logs, less their mean."""
    return cv2.transform(cv2.log(colours + np.float32(20)), np.eye(3) - 1 / 3)
