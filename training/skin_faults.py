"""Skin as it comes from another photo, and as it should look. Pictures are (H, W, 3) uint8."""

import cv2
import numpy as np

from wearwhere.core.imaging import blend, grown, pixel_grid, softened, spread_nearest

MARK, STAIN = (
    0.17,
    0.13,
)  # log ratios of brightness and of colour by which a mark differs from its skin


def unmarked(pixels: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """Without the chains, strands and tattoos that the labels left on the mask `skin`."""
    core = grown(skin, -1)
    smooth = cv2.medianBlur(spread_nearest(pixels, core), 9)
    misses = cv2.log(pixels + np.float32(30)) - cv2.log(smooth + np.float32(30))
    light = cv2.transform(misses, np.full((1, 3), 1 / 3))
    stained = np.abs(misses[..., 0] - misses[..., 2]) > STAIN
    # At its edge a limb darkens as it turns away, and that is no mark.
    marks = stained | (light > MARK) | ((light < -MARK) & grown(core, -1))
    return blend(pixels, smooth, (2 * softened(marks & skin, 0.7)).clip(0, 1) * skin)


def as_moved(
    pixels: np.ndarray, skin: np.ndarray, strokes: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Trimmed, out of place, pieced from two lights, and with scraps in the mask `strokes`."""
    shape, core = skin.shape, grown(skin, -random.integers(1, 3))
    grid = pixel_grid(shape)

    def noise(knots: int, channels: int) -> np.ndarray:
        values = random.standard_normal((knots, knots, channels), np.float32)
        return cv2.resize(values, shape[::-1], interpolation=cv2.INTER_CUBIC)

    at = grid + random.uniform(0.5, 3.5) * noise(4, 2)
    moved = cv2.remap(spread_nearest(pixels, core), at, None, 1, None, cv2.BORDER_REPLICATE)
    usual = np.array(cv2.mean(pixels, skin.view(np.uint8))[:3], np.float32)
    moved = usual + (moved - usual) * random.uniform(0.5, 1.1)
    for _ in range(random.integers(3)):
        way = random.normal(size=2)
        piece = (grid - random.uniform(0.2, 0.8, 2) * shape) @ way / np.hypot(*way)
        gain = random.normal(0, 0.13) + random.normal(0, 0.025, 3)
        moved *= np.exp(gain * (piece[..., None] / 2).clip(-0.5, 0.5))

    beside = spread_nearest(pixels, ~grown(skin, 2))
    near_edge = softened(~skin, random.uniform(1.5, 4)) + 0.25 * noise(9, 1)
    scraps = (near_edge > random.uniform(0.35, 1)) | (strokes & (noise(5, 1) > -0.2))
    scraps |= noise(28, 1) + noise(4, 1) > random.uniform(2, 4)
    colours = (beside, beside[::-1], moved * np.float32(random.uniform(0.3, 1.5)))[
        random.integers(3)
    ]
    alpha = softened(scraps, 0.7) * random.uniform(0.4, 1.5)
    return cv2.convertScaleAbs(blend(moved.astype("f4"), colours.astype("f4"), alpha.clip(0, 1)))
