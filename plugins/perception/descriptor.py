"""The `describe` hook: DINOv2's mean token.

It is no face recogniser, but like faces get like ones.
"""

import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Box, Photo, Window
from wearwhere.plugins.perception import backbone

SIDE = 6 * backbone.PATCH


@hookimpl
def describe(context: Context, photo: Photo, box: Box) -> np.ndarray:
    tokens = backbone.features(context.models, photo.view(Window(box, SIDE, SIDE)))
    mean = tokens[..., -backbone.WIDTH :].mean(axis=(0, 1))
    return mean / np.linalg.norm(mean)
