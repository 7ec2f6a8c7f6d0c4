"""The `refine_face` hook without learning: the photographed face, feathered in."""

import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import blend, softened


@hookimpl
def refine_face(rendered: np.ndarray, real: np.ndarray, face: np.ndarray) -> np.ndarray:
    return blend(rendered, real, softened(face, max(0.015 * len(face), 0.5)))
