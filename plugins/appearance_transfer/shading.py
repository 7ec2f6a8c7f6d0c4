"""The small shadows that make new clothes touch the body. Without them they look pasted on."""

import cv2
import numpy as np

from wearwhere.core.imaging import area_around, grown
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import BARE, GARMENTS, SLEEVED, Label, among
from wearwhere.plugins.appearance_transfer.sections import LOWER

ON_TOP = frozenset({Label.HAIR, Label.FACE, Label.HEADWEAR, Label.HANDS, Label.BAG})
# Each is how dark it gets, then its softness and its drop in metres.
UNDER_HEM, UNDER_THING, UNDER_SOLE = (0.75, 0.012, 0.008), (0.6, 0.011, 0.006), (0.85, 0.008, 0.005)
UNDER_TOP = (0.65, 0.008, 0.007)
UNSEEN = 0.03  # a fainter shadow would change pixels for nothing
SOLE_REACH = 0.016  # metres


def contact_shadows(
    target: Figure, layout: np.ndarray, new: np.ndarray, real: np.ndarray
) -> np.ndarray:
    """How much light is lost, (H, W) float32 from 0 to 1, where `new` pixels meet the rest.

    The mask `real` was photographed with the clothes, and has their shadows.
    """
    darkness = np.zeros(layout.shape, np.float32)
    area = area_around(new, 0.05 * target.metre)
    layout, new = layout[area], new[area]
    shoes = new & (layout == Label.SHOES)
    ground = grown(shoes, SOLE_REACH * target.metre) & (layout == 0) & ~target.others[area]
    for casting, receiving, (strength, softness, drop) in (
        (new & among(layout, GARMENTS), among(layout, BARE), UNDER_HEM),
        (new & among(layout, SLEEVED), among(layout, LOWER) & ~(real[area] & new), UNDER_TOP),
        (~new & among(layout, ON_TOP), new, UNDER_THING),
        (shoes, ground & _above(shoes, SOLE_REACH * target.metre), UNDER_SOLE),
    ):
        if casting.any() and receiving.any():
            side = 2 * round(softness * target.metre) + 1
            anchor = side // 2, min(side // 2 + round(drop * target.metre), side - 1)
            shadow = cv2.blur(
                cv2.blur(casting.astype(np.float32), (side, side), None, anchor), (side, side)
            )
            np.maximum(darkness[area], strength * shadow**1.3 * receiving, out=darkness[area])
    return (cv2.blur(darkness, (3, 3)) - UNSEEN).clip(0)


def _above(mask: np.ndarray, reach: float) -> np.ndarray:
    """Where `mask` lies within `reach` pixels straight up."""
    column = np.ones((round(reach) + 1, 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), column, anchor=(0, len(column) - 1)).view(bool)
