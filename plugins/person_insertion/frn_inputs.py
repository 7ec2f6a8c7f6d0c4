"""What the face refinement network is shown."""

import numpy as np

from wearwhere.core.imaging import Box, softened
from wearwhere.hooks.people import Head

STRIDE = 4
MOST_ZOOM = 3.0
DESCRIPTOR = 384
RENDERED, REAL, ON_FACE, CHANNELS = slice(0, 3), slice(3, 6), 6, 8


def face_box(head: Head) -> Box:
    return (head.x - 0.8 * head.size, head.y - 0.8 * head.size, 1.6 * head.size, 1.6 * head.size)


def describe(rendered: np.ndarray, real: np.ndarray, face: np.ndarray, zoom: float) -> np.ndarray:
    """(H, W, CHANNELS) uint8. `real` is the photographed `face` (H, W), enlarged `zoom` times."""
    enlarged = np.full(face.shape, 255 * np.log(np.clip(zoom, 1, MOST_ZOOM)) / np.log(MOST_ZOOM))
    return np.dstack([rendered, real, 255 * softened(face, 1.0), enlarged]).round().astype(np.uint8)
