"""Folds for invented cloth, which is otherwise as smooth as paint."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    distance_to,
    mean_nearby,
    nearest_in,
    pixel_grid,
    spread_nearest,
)

WIDE, LONG, FADE_IN = 0.025, 0.05, 0.015  # metres across a fold and along it; into a gap
DEEPEST = 0.22  # a log gain
ONWARD = 3  # times as long as they were


def folds(colours: np.ndarray, gap: np.ndarray, real: np.ndarray, metre: float) -> np.ndarray:
    """Gains (H, W) for the mask `gap`: the hanging folds of the `real` cloth, reflected into it.

    Only light that stays the same some way down is taken, so no lettering or button is.
    """
    light = cv2.log(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY) + np.float32(16))
    relief = light - mean_nearby(light, real, WIDE * metre)
    known = real[::ONWARD]
    if not known.any() or np.median(np.abs(relief[real])) > DEEPEST / 2:  # a print hides its folds
        return np.ones_like(light)
    relief = DEEPEST * np.tanh(relief / DEEPEST)
    relief = cv2.blur(spread_nearest(relief, real), (1, round(LONG * metre) | 1))
    grid = pixel_grid(known.shape)
    steps = cv2.GaussianBlur(
        grid.reshape(-1, 2).take(nearest_in(known)[0], axis=0) - grid, (0, 0), 3
    )
    steps = cv2.resize(steps, gap.shape[::-1]) * np.array([2, ONWARD + 1], np.float32)
    taken = cv2.remap(
        relief, pixel_grid(gap.shape) + steps, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
    )
    taken = cv2.blur(taken, (1, round(LONG * metre) | 1))
    return np.exp(1.5 * taken * (distance_to(~gap) / (FADE_IN * metre)).clip(0, 1))
