"""The fit's evidence from segmentation: the person's outline, and where each part lies."""

from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from wearwhere.core.imaging import Box, Window, box_holds, grow_box, pixel_grid
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.labels import LIMB_OF_PART, Label, Labels, Parts
from wearwhere.plugins.body.occlusion import in_front

PIXELS_PER_METRE = 200
OUTLINE_STEP = 5  # pixels between samples
PART_STEP = 12
# For each label: metres that usually lie between it and the body, and how firmly its outline pulls
# the body out. Loose cloth hardly does, or the body would swell to fill it.
CLEARANCE = {
    Label.HAIR: (0.008, 0.5),
    Label.FACE: (0.0, 1.0),
    Label.SKIN: (0.0, 1.0),
    Label.LEGS: (0.0, 1.0),
    Label.HANDS: (0.0, 0.7),
    Label.TOP: (0.006, 0.6),
    Label.BOTTOM: (0.002, 0.9),
    Label.SHOES: (0.002, 0.7),
    Label.OUTER: (0.018, 0.35),
    Label.DRESS: (0.008, 0.45),
    Label.SKIRT: (0.012, 0.3),
    Label.BELT: (0.002, 0.7),
}
STRAY_SPREAD, STRAY_REACH = 0.006, 0.04  # metres: the noise, and where a miss stops counting
COVER_SPREAD, COVER_REACH = 0.012, 0.035
PART_SPREAD, PART_REACH, PART_SLACK = 0.04, 0.1, 0.035


class Pulls(NamedTuple):
    """Vertices (M,), each `misses` metres too far along its image direction (M, 2)."""

    vertices: np.ndarray
    directions: np.ndarray
    misses: np.ndarray
    weights: np.ndarray


def robust(misses: np.ndarray, spread: float, reach: float | np.ndarray) -> np.ndarray:
    """Geman-McClure weights for residuals."""
    return 1 / (spread * (1 + (misses / reach) ** 2))


class Outline:
    """`rough` is the body as fitted to the joints alone."""

    def __init__(self, labels: Labels, parts: Parts, frame: Box, rough: Fit) -> None:
        pixels_per_metre = rough.pixels_per_metre
        box = grow_box(labels.window.box_of(labels.index), 0.2 * pixels_per_metre)
        longest = np.clip(max(box[2:]) * PIXELS_PER_METRE / pixels_per_metre, 32, 640)
        self.window = Window.over(box, longest, enlarge=True)
        self._metre = pixels_per_metre * self.window.scale
        index, part_index = labels.on(self.window), parts.on(self.window)
        person = (index > 0).view(np.uint8)
        # The body may go on past the photo's edge, so that edge is no outline.
        unseen = ~box_holds(grow_box(frame, -1), self.window.to_photo(pixel_grid(index.shape)))
        at = self.window.from_photo(rough.points)
        unseen |= in_front(index > 0, ~unseen, at, rough.surface.parts, self._metre)
        allowed = person | unseen
        outside = cv2.distanceTransform(1 - allowed, cv2.DIST_L2, 5)
        inside = cv2.distanceTransform(allowed, cv2.DIST_L2, 5).clip(0, 1e3)
        signed = cv2.GaussianBlur(np.where(allowed, 0.5 - inside, outside - 0.5), (0, 0), 1)
        slopes = [cv2.Sobel(signed, -1, x, 1 - x, scale=1 / 8) for x in (1, 0)]
        self._field = np.dstack([signed, *slopes])
        self._frame = frame

        table = np.array([CLEARANCE.get(label, (0, 0)) for label in Label])
        contours, _ = cv2.findContours(person, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        x, y = np.concatenate([np.zeros((0, 1, 2), int), *contours])[::OUTLINE_STEP, 0].T
        real = (signed[y, x] > -1.5) & (table[index[y, x], 1] > 0)
        x, y = x[real], y[real]
        self._normals = _unit(self._field[y, x, 1:].astype(float))
        self._edge = np.stack([x, y], axis=1) + 0.5 * self._normals
        self._edge_limbs = LIMB_OF_PART[part_index[y, x]]
        self._clearance, self._firmness = table[index[y, x]].T

        sampled = np.s_[::PART_STEP, ::PART_STEP]
        y, x = (PART_STEP * n for n in np.nonzero(part_index[sampled] * (index[sampled] > 0)))
        self._spots = np.stack([x, y], axis=1).astype(float)
        self._spot_parts = part_index[y, x]
        self._spot_firmness = table[index[y, x], 1]

    def pulls(
        self, points: np.ndarray, normals: np.ndarray, parts: np.ndarray, seen: np.ndarray
    ) -> Pulls:
        """For vertices at photo `points` (V, 2), whose `normals` (V, 3) are as long as their areas.

        `seen` (V,) is from 0 to 1: how surely each vertex's limb is in the picture.
        """
        at = self.window.from_photo(points)
        areas = np.linalg.norm(normals, axis=1)
        share = np.sqrt(areas / areas.mean()) * seen * box_holds(self._frame, points)
        terms = (
            self._strays(at, share),
            self._uncovered(at.astype(float), normals / (areas[:, None] + 1e-12), parts),
            self._misplaced(at.astype(float), parts),
        )
        return Pulls(*(np.concatenate(column) for column in zip(*terms, strict=True)))

    def _strays(self, at: np.ndarray, share: np.ndarray) -> Pulls:
        """Vertices outside the person come in."""
        field = cv2.remap(self._field, at[None], None, 1, borderMode=cv2.BORDER_REPLICATE)[0]
        stray = np.flatnonzero((field[:, 0] > 0) & (share > 0))
        misses = field[stray, 0] / self._metre
        weights = share[stray] * robust(misses, STRAY_SPREAD, STRAY_REACH)
        return Pulls(stray, _unit(field[stray, 1:]), misses, weights)

    def _uncovered(self, at: np.ndarray, normals: np.ndarray, parts: np.ndarray) -> Pulls:
        """The outline draws out the same limb's rim."""
        rim = np.flatnonzero(np.abs(normals[:, 2]) < 0.75)
        facing, limbs = _unit(normals[rim, :2]), LIMB_OF_PART[parts[rim]]
        match = _nearest(self._edge, self._normals, self._edge_limbs, at[rim], facing, limbs)
        found = match >= 0
        vertices, directions = rim[match[found]], self._normals[found]
        offsets = (at[vertices] - self._edge[found]) / self._metre
        misses = (offsets * directions).sum(axis=1) + self._clearance[found]
        gaps = np.hypot(*offsets.T)
        weights = self._firmness[found] * robust(gaps, COVER_SPREAD, COVER_REACH)
        return Pulls(vertices, directions, misses, weights)

    def _misplaced(self, at: np.ndarray, parts: np.ndarray) -> Pulls:
        """A part seen away from the mesh's same part draws it over."""
        spots = self._spots
        match = _nearest(spots, np.zeros_like(spots), self._spot_parts, at, 0 * at, parts)
        offsets = (at[match] - spots) / self._metre
        misses = np.hypot(*offsets.T) - PART_SLACK
        far = (match >= 0) & (misses > 0)
        weights = self._spot_firmness[far] * robust(misses[far], PART_SPREAD, PART_REACH)
        return Pulls(match[far], _unit(offsets[far]), misses[far], weights)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.hypot(*vectors.T)[:, None] + 1e-9)


@njit(cache=True, nogil=True)
def _nearest(
    spots: np.ndarray,
    spot_normals: np.ndarray,
    spot_kinds: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    kinds: np.ndarray,
) -> np.ndarray:
    """Each spot's nearest point of its kind (any, for kind 0) that does not face away, or -1.

    Distance along the spot's normal counts more, which finds the outermost point.
    """
    match = np.full(len(spots), -1)
    for spot, (nx, ny) in enumerate(spot_normals):
        least = np.inf
        for point in range(len(points)):
            if spot_kinds[spot] and kinds[point] != spot_kinds[spot]:
                continue
            if nx * normals[point, 0] + ny * normals[point, 1] < 0.5 * (nx * nx + ny * ny):
                continue
            dx, dy = spots[spot, 0] - points[point, 0], spots[spot, 1] - points[point, 1]
            cost = np.sqrt(dx * dx + dy * dy) + 1.5 * max(dx * nx + dy * ny, 0)
            if cost < least:
                least, match[spot] = cost, point
    return match
