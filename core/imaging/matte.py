"""Soft edges between two known sides."""

import cv2
import numpy as np

from wearwhere.core.imaging.regions import grown, softened
from wearwhere.core.imaging.window import Window

NOISE = 300.0  # the squared colour difference below which two sides cannot be told apart


def unmix(
    pixels: np.ndarray,
    on: Window,
    small: np.ndarray,
    grid: Window,
    front: np.ndarray,
    behind: np.ndarray,
    reach: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The `front` thing's own colours (H, W, 3) and its alpha (H, W), both uint8 on `on`.

    `pixels` are on `on`. `small` is the same picture, and `front` and `behind` its rough sides, on
    `grid`. A pixel's alpha is where its colour lies between the two sides' colours nearby. Where
    those are alike or patterned the rough mask stands, and strands may go `reach` beyond it.
    """
    sigma = max(reach, 2)
    image = small.astype(np.float32)

    def nearby(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
        weight = mask.astype(np.float32)
        side = (2 * round(2 * sigma) + 1,) * 2
        total = cv2.blur(cv2.blur(cv2.copyTo(values, mask.view(np.uint8)), side), (5, 5))
        share = cv2.blur(cv2.blur(weight, side), (5, 5)) + 1e-5
        return total / (share if values.ndim == 2 else cv2.merge([share] * 3))

    def length(vectors: np.ndarray) -> np.ndarray:
        return cv2.transform(vectors * vectors, np.ones((1, 3)))

    sure_behind = behind & ~grown(front, 0.6 * reach)
    near, far = nearby(image, grown(front, -2)), nearby(image, sure_behind)
    contrast = length(near - far)
    trust = contrast / (contrast + NOISE + 6 * nearby(length(image - far), sure_behind))
    trust = (2.5 * trust - 0.75).clip(0, 1) * grown(sure_behind, 2 * sigma)
    least, most = (
        softened(grown(front, -0.5 * reach), 1),
        softened(grown(front, 0.7 * reach), 0.3 * sigma),
    )
    maps = (near, far, trust, least, most, softened(front, 0.8))
    near, far, trust, least, most, rough = (
        grid.carry(m, on, smooth=True, extend=True) for m in maps
    )

    offset, axis = pixels - far, near - far
    along = cv2.transform(offset * axis, np.ones((1, 3))) / (length(axis) + 1)
    alpha = rough + trust * (((along - 0.12) / 0.7).clip(least, np.maximum(most, least)) - rough)
    # Near the edge a pixel holds some of what was behind, so only its brightness is its own.
    weights = np.full((1, 3), 1 / 3)
    brightness = (cv2.transform(pixels.astype(np.float32), weights) + 4) / (
        cv2.transform(near, weights) + 4
    )
    pure = near * cv2.merge([1 + alpha**2 * (brightness.clip(0.3, 1.6) - 1)] * 3)
    mixed = cv2.merge([trust * (1 - least)] * 3)
    return cv2.convertScaleAbs(pixels + mixed * (pure - pixels)), cv2.convertScaleAbs(
        alpha, alpha=255
    )
