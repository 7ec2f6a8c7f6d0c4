"""The newcomer as a cloud of points, so that hundreds of places can be tried at once."""

from dataclasses import dataclass, replace

import numpy as np

from wearwhere.core.imaging import Box, Window, grown, opened, points_of
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import HIPS, Label, Part, among
from wearwhere.hooks.poses import SHOULDERS
from wearwhere.plugins.person_insertion.group import look_up
from wearwhere.plugins.person_insertion.stature import SHORT_ADULT

SPACING = 0.035  # metres between points
BUST = 0.4  # metres below the shoulders
LEAST_MISSING = 0.02  # metres: thinner than twice this is the fit's error
SOLES, LEGS = 0.1, 0.13  # metres: from the ground; to each side
SEAT = 0.12  # metres below the hips


@dataclass(frozen=True, eq=False)
class Silhouette:
    """In the pixels of the person's own photo. The masks (P,) are over `points` (P, 2).

    `missing` is body that their photo does not show. `box` holds what it shows, and `whole` the
    rest. `gaze` runs from -1, for a profile that looks to the picture's left, to 1. Whatever shows
    below the row `seat` shows that they sit on nothing.
    """

    points: np.ndarray
    face: np.ndarray
    head: np.ndarray
    bust: np.ndarray
    soles: np.ndarray
    missing: np.ndarray
    neck: np.ndarray
    gaze: float
    metre: float
    ground: float
    box: Box
    whole: Box
    _mask: np.ndarray
    _grid: Window
    seat: float = np.inf

    @classmethod
    def of(cls, figure: Figure, metre: float, missing: np.ndarray | None = None) -> Silhouette:
        grid, labels = figure.window, figure.labels
        missing = missing_from(figure) if missing is None else missing
        body = (labels > 0) | missing
        step = max(round(SPACING * metre * grid.scale), 1)
        chosen = np.zeros_like(body)
        chosen[::step, ::step] = body[::step, ::step]
        points = grid.to_photo(points_of(chosen))
        neck = figure.fit.camera.project(figure.fit.keypoints[SHOULDERS]).mean(axis=0)
        whole = grid.box_of(body)
        return cls(
            points=points,
            face=labels[chosen] == Label.FACE,
            head=among(labels[chosen], (Label.FACE, Label.HAIR, Label.HEADWEAR))
            & (points[:, 1] < neck[1]),
            bust=(points[:, 1] > neck[1]) & (points[:, 1] < neck[1] + BUST * metre),
            soles=points[:, 1] > whole[1] + whole[3] - SOLES * metre,
            missing=missing[chosen],
            neck=neck,
            gaze=float(np.sin(np.radians(figure.fit.yaw("EAR")))),
            metre=metre,
            ground=whole[1] + whole[3],
            box=grid.box_of(body & ~missing),
            whole=whole,
            _mask=np.pad(grown(body, 0.015 * figure.metre)[1:-1, 1:-1], 1),
            _grid=grid,
        )

    def seated(self, figure: Figure) -> Silhouette:
        """For someone on a chair or a bench, which does not come along."""
        hips = figure.fit.camera.project(figure.fit.joints[HIPS])
        return replace(self, seat=float(hips[:, 1].mean() + SEAT * self.metre))

    def upright(self) -> Silhouette:
        """For someone whose legs do not show: the fit may have folded them, to a child's height."""
        ground, step = float(self.neck[1] + SHORT_ADULT * self.metre), SPACING * self.metre
        if ground < self.ground + step:
            return self
        columns = self.neck[0] + np.arange(-LEGS, LEGS, SPACING) * self.metre
        legs = np.dstack(np.meshgrid(columns, np.arange(self.ground, ground, step))).reshape(-1, 2)
        points, more = np.vstack([self.points, legs]), (0, len(legs))
        return replace(
            self,
            points=points,
            face=np.pad(self.face, more),
            head=np.pad(self.head, more),
            bust=np.pad(self.bust, more),
            soles=points[:, 1] > ground - SOLES * self.metre,
            missing=np.pad(self.missing, more, constant_values=True),
            ground=ground,
        )

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Which of `points` (..., 2) the body covers, or comes close to."""
        return look_up(self._mask, self._grid, points)


def missing_from(figure: Figure) -> np.ndarray:
    """The body that lies beyond the figure's photo, or behind something in it."""
    lost = figure.raster.mask & (figure.labels == 0)
    # Where both feet show, a leg that the fit put beside the real one is not missing.
    if (figure.labels == Label.SHOES).any():
        lost &= figure.unseen
    lost &= ~among(figure.raster.parts, (Part.LEFT_FINGERS, Part.RIGHT_FINGERS))
    return opened(lost & figure.blocked, LEAST_MISSING * figure.metre)
