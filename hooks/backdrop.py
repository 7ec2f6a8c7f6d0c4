"""Layers for the background that an edit uncovers."""

import numpy as np

from wearwhere.core.imaging import Layer, Photo, Window, grown, spread_nearest
from wearwhere.hooks.figures import Painting


def background_layers(
    photo: Photo, fill: Painting, alpha: np.ndarray, people: np.ndarray, grid: Window
) -> list[Layer]:
    """`fill` through `alpha`, or an eraser where the nearest background is transparent.

    `alpha` is uint8 on the fill's window, and the mask `people` is on `grid`.
    """
    window, clear = fill.window, np.zeros(fill.window.shape, bool)
    if photo.stored.shape[2] == 4:
        clear = window.carry(photo.stored[window.slices][..., 3] == 0, grid, extend=True)
        clear = grid.carry(spread_nearest(clear, ~grown(people, 3)), window, extend=True)
    layers = [
        Layer.cropped("Background", fill.pixels, alpha * ~clear, window),
        Layer.cropped("Erased", fill.pixels, alpha * clear, window, erases=True),
    ]
    return [layer for layer in layers if layer]
