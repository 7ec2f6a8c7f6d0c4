"""Soft edges between two known sides."""

import cv2
import numpy as np

from wearwhere.core.imaging.regions import grown, softened, spread_smoothly
from wearwhere.core.imaging.window import Window

NOISE = 300.0  # the squared colour difference below which two sides cannot be told apart


def crisp_alpha(mask: np.ndarray, grid: Window, window: Window) -> np.ndarray:
    """`mask` from `grid` as uint8 on a full-size `window`, with an edge a pixel or two wide."""
    soft = grid.carry(softened(mask, 1.3), window, smooth=True, extend=True)
    steep = 255 * max(1.45 / grid.scale**0.55, 1.5)
    return cv2.addWeighted(soft, steep, soft, 0, 127.5 - steep / 2, dtype=cv2.CV_8U)


def steepened(alpha: np.ndarray, zoom: float) -> np.ndarray:
    """`alpha` uint8, enlarged `zoom` times, with edges as steep as a lens would give."""
    steep = min(max(zoom, 1) ** 0.6, 2)
    return cv2.addWeighted(alpha, steep, alpha, 0, 127.5 * (1 - steep))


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


def own_colours(pixels: np.ndarray, alpha: np.ndarray, reach: float) -> np.ndarray:
    """`pixels` (H, W, 3) with what was behind taken out of them, wherever `alpha` is not full.

    Both are uint8. The two sides' colours are looked for about `reach` pixels away.
    """
    whole = Window.over((0, 0, alpha.shape[1], len(alpha)))
    grid = whole.resized(min(2 / reach, 1))
    small, cover = whole.shrink(pixels, grid), whole.shrink(alpha, grid)
    front, behind = (spread_smoothly(small, side) for side in (grown(cover > 250, -1), cover < 5))
    rows, columns = np.nonzero(grown(alpha > 0, 2) & (alpha < 255))
    at = grid.from_photo(np.column_stack([columns, rows])).round().astype(int)
    x, y = at.clip(0, (grid.width - 1, grid.height - 1)).T
    near, far, share = front[y, x], behind[y, x], alpha[rows, columns, None] / np.float32(255)
    unexplained = pixels[rows, columns] - share * near - (1 - share) * far
    cleaned = pixels.copy()
    cleaned[rows, columns] = (near + share * unexplained).clip(0, 255)
    return cleaned
