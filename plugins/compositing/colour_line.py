"""The `matte` hook without learning: where a pixel's colour lies between the two sides'."""

import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Photo, Window, unmix
from wearwhere.hooks.labels import Labels

SIZE, REACH = 800, 5


@hookimpl
def matte(photo: Photo, labels: Labels, window: Window) -> np.ndarray:
    grid = window.resized(min(SIZE / max(window.shape), 1))
    front = labels.on(grid) > 0
    return unmix(photo.view(window), window, photo.view(grid), grid, front, ~front, REACH)[1]
