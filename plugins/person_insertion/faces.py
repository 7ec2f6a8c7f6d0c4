"""Keeping the faces in a scene as they are."""

import cv2
import numpy as np

from wearwhere.core.imaging import Window, box_around, grown, opened, pixel_grid
from wearwhere.hooks.subjects import Subject

SLIVER, DEEPEST = 0.03, 0.2  # of a face's width
SIZE = 64


def with_faces(alpha: np.ndarray, window: Window, people: list[Subject]) -> np.ndarray:
    for subject in people:
        if len(hull := subject.face.hull):
            area = window.area_under(Window.over(box_around(hull, 3)))
            part = window.part(area)
            face, size = grown(_outlined(subject, part), 1), subject.person.head.size * part.scale
            # From a profile's nose to its chin the outline takes in air, which would be a halo.
            air = face & (subject.claim.on(part) == 0) & ~grown(face, -DEEPEST * size)
            air &= grown(opened(air, SLIVER * size + 1), 4 * SLIVER * size)
            alpha[area][face & ~air] = 255
    return alpha


def air_beside(subject: Subject) -> np.ndarray:
    """Photo points (N, 2) inside the outline of their face that are no part of them."""
    if not len(subject.face.hull):
        return np.zeros((0, 2))
    grid = Window.over(box_around(subject.face.hull, 3), SIZE)
    air = _outlined(subject, grid) & (subject.claim.on(grid) == 0)
    return grid.to_photo(pixel_grid(grid.shape)[air][::3])


def _outlined(subject: Subject, grid: Window) -> np.ndarray:
    outline = grid.from_photo(subject.face.hull).round().astype(np.int32)
    return cv2.fillConvexPoly(np.zeros(grid.shape, np.uint8), outline, 1) > 0
