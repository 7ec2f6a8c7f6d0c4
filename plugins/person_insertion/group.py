"""The people already in a scene, as maps on one small grid."""

from functools import cached_property

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Photo, Window, intersect_boxes, pixel_grid
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.people import Head
from wearwhere.hooks.subjects import Subject, everyone
from wearwhere.plugins.person_insertion.faces import air_beside
from wearwhere.plugins.person_insertion.furniture import floor, seats, tables
from wearwhere.plugins.person_insertion.stature import Stature, together

SIZE = 512
PASSER_BY = 0.55  # of the larger heads
FACE_REACH = 0.62  # of a face's width, from its centre
_RING = np.array([(0, 0), *((np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4)])


class Group:
    """`members` are who the photo is of. `passers_by` are far behind, and only their faces count.

    Arrays of people have the members first.
    """

    def __init__(self, context: Context, photo: Photo) -> None:
        self.photo, self.grid = photo, Window.over(photo.box, SIZE)
        company = everyone(context, photo, rough=True)
        sizes = [subject.person.head.size for subject in company]
        least = PASSER_BY * np.percentile(sizes, 80) if company else 0
        self.members = [s for s in company if s.person.head.size >= least]
        self.passers_by = [s for s in company if s not in self.members]
        context.each(lambda subject: (subject.claim, subject.face), self.members)
        self.statures = together([Stature.of(subject) for subject in self.members])
        self.floor = floor(self.statures)
        self.necks = np.array([stature.neck for stature in self.statures]).reshape(-1, 2)
        self.metres, self.grounds, self.footed = (
            np.array([getattr(stature, name) for stature in self.statures], kind)
            for name, kind in (("metre", float), ("ground", float), ("footed", bool))
        )

    @property
    def people(self) -> list[Subject]:
        return self.members + self.passers_by

    @cached_property
    def faces(self) -> np.ndarray:
        """(people, 9, 2): photo points at the middle and around the edge of each face."""
        heads = [subject.person.head for subject in self.people]
        return np.array([h.centre + FACE_REACH * h.size * _RING for h in heads]).reshape(
            -1, len(_RING), 2
        )

    @cached_property
    def air(self) -> np.ndarray:
        """(N, 2): photo points inside the outline of a face, where nobody else should show."""
        return np.vstack([np.zeros((0, 2)), *map(air_beside, self.people)])

    @cached_property
    def owners(self) -> np.ndarray:
        """(H, W) uint8: the member at each pixel, from 1."""
        owners = np.zeros(self.grid.shape, np.uint8)
        for number, subject in enumerate(self.members, 1):
            owners[subject.labels.on(self.grid) > 0] = number
        return owners

    @cached_property
    def labels(self) -> Labels:
        return merged(self.members, self.grid)

    @cached_property
    def tables(self) -> np.ndarray:
        found = tables(self.photo.view(self.grid), self.owners, self.statures, self.grid)
        return found & (self.owners == 0)

    @cached_property
    def seats(self) -> np.ndarray:
        return seats(self.statures, self.grid) * (self.owners == 0)

    @cached_property
    def scenery(self) -> np.ndarray:
        """(H, W, 3) float32: the photo's broad colours, in Lab."""
        blurred = cv2.blur(self.photo.view(self.grid), (9, 5))
        return cv2.cvtColor(blurred / np.float32(255), cv2.COLOR_RGB2Lab)

    def below_floor(self) -> np.ndarray:
        return self.grid.to_photo(pixel_grid(self.grid.shape))[..., 1] > self.floor

    def at(self, values: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A map on the grid, at photo `points` (..., 2). Beyond the photo it is the nearest."""
        return look_up(values, self.grid, points)

    def nearest_head(self, point: np.ndarray) -> Head | None:
        heads = [stature.head for stature in self.statures]
        return min(heads, key=lambda head: np.hypot(*(head.centre - point)), default=None)


def merged(subjects: list[Subject], grid: Window) -> Labels:
    index = np.zeros(grid.shape, np.uint8)
    for subject in subjects:
        if min(intersect_boxes(subject.labels.window.box, grid.box)[2:]) > 0:
            own = subject.labels.on(grid)
            cv2.copyTo(own, own, index)
    return Labels(index, grid)


def look_up(values: np.ndarray, grid: Window, points: np.ndarray) -> np.ndarray:
    at = grid.from_photo(points).round().clip(0, (grid.width - 1, grid.height - 1)).astype(np.intp)
    return values[at[..., 1], at[..., 0]]
