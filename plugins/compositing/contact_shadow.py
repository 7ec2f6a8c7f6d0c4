"""The `shadow` hook: what any soft light leaves. It does not guess where a sun is."""

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Window, grow_box, intersect_boxes, softened
from wearwhere.hooks.renderings import Rendering, Setting

PIXELS_PER_METRE = 100
REACH = 0.4  # metres
FEET = 0.2  # metres above the lowest point, for a foot that is further back
# Each is how dark it gets, then its softness across and down in metres.
SOLE, POOL, BODY = (0.9, 0.025, 0.012), (0.55, 0.15, 0.04), (0.22, 0.04, 0.04)


@hookimpl
def shadow(person: Rendering, setting: Setting) -> Rendering:
    frame = setting.photo.box
    window = Window.over(intersect_boxes(grow_box(person.window.box, REACH * setting.metre), frame))
    grid = window.resized(min(PIXELS_PER_METRE / setting.metre, 1))
    metre = setting.metre * grid.scale
    body = person.window.carry(person.alpha, grid, smooth=True) > 127
    rows = np.flatnonzero(body.any(axis=1))

    def spread(mask: np.ndarray, strength: float, across: float, down: float) -> np.ndarray:
        blurred = cv2.GaussianBlur(
            mask.astype(np.float32), (0, 0), across * metre, None, down * metre
        )
        return 1 - strength * blurred / max(float(blurred.max()), 1e-3)

    # Scenery may be far behind, so the body shades only the people whom it stands before.
    light = 1 - (1 - spread(body, *BODY)) * softened(setting.people.on(grid) > 0, 0.7)
    if len(rows) and rows[-1] < grid.height - 2:
        soles = body & ~np.roll(body, -max(round(0.025 * metre), 1), axis=0)
        soles[: max(rows[-1] - round(FEET * metre), 0)] = False
        soles = np.roll(soles, round(0.012 * metre), axis=0)
        light *= spread(soles, *SOLE) * spread(soles, *POOL)
    alpha = grid.carry(cv2.convertScaleAbs((0.99 - light).clip(0), alpha=255), window, smooth=True)
    return Rendering(np.zeros((*window.shape, 3), np.uint8), alpha, window)
