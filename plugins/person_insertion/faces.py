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
            face, air = _outlined(subject, window.part(area))
            alpha[area][face & ~air] = 255
    return alpha


def air_beside(subject: Subject) -> np.ndarray:
    """Photo points (N, 2) inside the outline of their face that are no part of them."""
    if not len(subject.face.hull):
        return np.zeros((0, 2))
    grid = Window.over(box_around(subject.face.hull, 3), SIZE)
    return grid.to_photo(pixel_grid(grid.shape)[_outlined(subject, grid)[1]][::5])


def _outlined(subject: Subject, grid: Window) -> tuple[np.ndarray, np.ndarray]:
    """The face's convex outline, and the air in it from a profile's nose to its chin.

    Kept, that air would be a halo of the old background. A sliver of it shows no more than an edge.
    """
    face, size = np.zeros(grid.shape, np.uint8), subject.person.head.size * grid.scale
    outline = grid.from_photo(subject.face.hull).round().astype(np.int32)
    cv2.polylines(cv2.fillConvexPoly(face, outline, 1), [outline], True, 1, 2)
    air = (face > 0) & (subject.claim.on(grid) == 0) & ~grown(face > 0, -DEEPEST * size)
    return face > 0, air & grown(opened(air, SLIVER * size + 1), 4 * SLIVER * size)
