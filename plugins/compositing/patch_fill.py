"""The `fill_background` hook: blocks of the scenery nearby, toned to meet the hole's edge."""

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Photo, Window, grown, spread_smoothly
from wearwhere.core.imaging.quilt import plan_quilt
from wearwhere.hooks.figures import Painting
from wearwhere.plugins.compositing.bands import across_gaps

BLOCK_RADIUS, LEVEL, TRUST = 6, 0.85, 0.3


@hookimpl
def fill_background(
    photo: Photo, grid: Window, hole: np.ndarray, people: np.ndarray, window: Window, seed: int
) -> Painting:
    small = photo.view(grid)
    scenery = ~grown(people, 3) & ~hole & photo.inside(grid)
    rim = grown(hole, 3) & ~hole & ~grown(people, 2) & photo.inside(grid)
    covered = grown(hole, 1) | rim
    guess = across_gaps(small, scenery)

    original = photo.pixels[window.slices]
    filled = grid.carry(guess, window, smooth=True, extend=True).copy()
    quilt = plan_quilt(guess, covered & ~scenery, scenery, grid, BLOCK_RADIUS, seed, LEVEL, TRUST)
    if quilt and rim.any():
        quilt.draw(small, guess, covered, grid)
        quilt.draw(original, filled, grid.carry(covered, window), window)
        step = spread_smoothly(cv2.subtract(small, guess, dtype=cv2.CV_32F), rim, hold=12)
        step = grid.carry(cv2.blur(step, (5, 5)), window, smooth=True, extend=True)
        filled = cv2.add(filled, step, dtype=cv2.CV_8U)
    return Painting(filled, window, hole)
