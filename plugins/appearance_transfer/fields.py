"""Smooth maps from the target's grid to the source's. Each takes and returns points (h, w, 2)."""

from collections.abc import Callable

import cv2
import numpy as np

from wearwhere.core.imaging import distance_to, pixel_grid
from wearwhere.plugins.appearance_transfer.bones import Bone

Map = Callable[[np.ndarray], np.ndarray]
# Pixels between the points where a smooth map is really evaluated. OpenCV interpolates in steps of
# 1/32, so any but a power of two would ripple stripes and lettering in a large photo.
COARSE = 8


def coarsely(smooth_map: Map, grid: np.ndarray) -> np.ndarray:
    """`smooth_map(grid)` for a regular `grid`, interpolated from a few of its points."""
    height, width = grid.shape[:2]
    nodes = pixel_grid((height // COARSE + 2, width // COARSE + 2)) * COARSE + grid[0, 0]
    values = smooth_map(nodes).astype(np.float32)
    return cv2.warpAffine(values, np.eye(2, 3) * COARSE, (width, height))


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """A smooth step from 0 at `start` to 1 at `end`, with a last axis of 1 for weighing points."""
    t = ((values - start) / (end - start)).clip(0, 1)[..., None]
    return t * t * (3 - 2 * t)


def blended(first: Map, second: Map, share: Map) -> Map:
    def blend(points: np.ndarray) -> np.ndarray:
        weight = share(points)
        return first(points) * (1 - weight) + second(points) * weight

    return blend


def bone_map(target: Bone, source: Bone, zoom: float, width: float) -> Map:
    """Bone onto bone: `zoom` is the scale past the ends, and `width` across (negative mirrors)."""

    def apply(points: np.ndarray) -> np.ndarray:
        along, across = target.coordinates(points)
        beside = along.clip(0, target.length)
        along = beside * (source.length / target.length) + (along - beside) * zoom
        return (
            source.start
            + along[..., None] * source.along
            + (across * width)[..., None] * source.across
        )

    return apply


def pulled(to_source: Map, bone: Bone, here: np.ndarray, there: np.ndarray, most: float) -> Map:
    """A `bone`'s map, bent from its start by up to `most`, to take the point `here` to `there`."""
    pull = (there - to_source(here[None, None])[0, 0]).clip(-most, most)
    end = max(float(bone.coordinates(here)[0]), bone.length / 2)
    return lambda points: (
        to_source(points) + pull * (bone.coordinates(points)[0] / end).clip(0, 1)[..., None]
    )


def spline(anchors: np.ndarray, places: np.ndarray, unit: float, stiffness: float) -> Map:
    """A thin-plate spline that takes `anchors` (N, 2) near `places`, with lengths in `unit`s."""

    def basis(points: np.ndarray) -> np.ndarray:
        squared = sum(((points[:, axis, None] - anchors[:, axis]) / unit) ** 2 for axis in (0, 1))
        bending = squared * np.log(squared + 1e-12) / 2
        return np.column_stack([bending, np.ones(len(points)), (points - anchors[0]) / unit])

    count = len(anchors)
    rows = basis(anchors) + stiffness * np.eye(count, count + 3)
    system = np.vstack([rows, np.column_stack([rows[:, count:].T, -1e-9 * np.eye(3)])])
    weights = np.linalg.solve(system, np.vstack([places, np.zeros((3, 2))]))
    return lambda points: (basis(points.reshape(-1, 2)) @ weights).reshape(points.shape)


def stretch_to(
    region: np.ndarray,
    outline: np.ndarray,
    grow: float,
    shrink: float | np.ndarray,
    smoothness: float,
) -> np.ndarray:
    """Points (h, w, 2) at which to read `region` so that its edge meets the pixels of `outline`.

    The edge goes out by up to about `grow` pixels and in by `shrink`. Farther pixels are let go.
    """
    grid = pixel_grid(region.shape)
    rows, columns = np.nonzero(outline)
    if not len(rows) or not region.any() or region.all():
        return grid
    signed = cv2.blur(distance_to(region) - distance_to(~region), (5, 5))
    rows, columns = (each[:: len(rows) // 120 + 1] for each in (rows, columns))
    slopes = np.stack([cv2.Sobel(signed, -1, x, 1 - x)[rows, columns] for x in (1, 0)], axis=1)
    gaps = signed[rows, columns] + 1
    reach = np.where(gaps > 0, grow, np.broadcast_to(shrink, region.shape)[rows, columns] + 1e-3)
    pulls = -slopes * (gaps * np.exp(-(np.minimum(np.abs(gaps) / reach, 4) ** 4)))[:, None] / 8
    anchors = grid[rows, columns]

    def shifts(points: np.ndarray) -> np.ndarray:
        # The points are a grid, and a Gaussian is one factor across times one down.
        across, down = (
            np.exp((line[:, None] - anchors[:, axis]) ** 2 / (-2 * smoothness**2))
            for axis, line in enumerate((points[0, :, 0], points[:, 0, 1]))
        )
        x, y, total = ((down * weight) @ across.T for weight in (*pulls.T, 1))
        return points + np.dstack([x, y]) / (total[..., None] + 0.3)

    return coarsely(shifts, grid)


def read_at(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A map of labels or booleans at `points`, 0 beyond it; or a field, interpolated."""
    if values.dtype == bool:
        return read_at(values.view(np.uint8), points).view(bool)
    if values.dtype == np.uint8:
        return cv2.remap(values, points, None, cv2.INTER_NEAREST)
    return cv2.remap(values, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
