"""The `rasterise` hook: a z-buffer."""

import numpy as np
from numba import njit

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Window
from wearwhere.hooks.bodies import Fit, Raster

DEPTH_TOLERANCE = 0.03  # metres that a vertex may lie behind the surface drawn at its pixel


@hookimpl
def rasterise(fit: Fit, window: Window) -> Raster:
    points = window.from_photo(fit.points)
    depth = fit.vertices[:, 2]
    triangles = fit.surface.triangles.astype(np.int32)
    triangle, weights, disparity = _draw(points, 1 / depth.astype(float), triangles, *window.shape)

    column, row = points.round().astype(int).T
    inside = (column >= 0) & (column < window.width) & (row >= 0) & (row < window.height)
    in_front = disparity[row * inside, column * inside] * (depth - DEPTH_TOLERANCE) <= 1
    facing = (vertex_normals(fit.vertices.astype(float), triangles) * fit.vertices).sum(axis=1) < 0
    return Raster(fit.surface, window, triangle, weights, disparity, inside & in_front & facing)


@njit(cache=True, nogil=True)
def vertex_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Outward normals (V, 3), each as long as the area around its vertex."""
    normals = np.zeros_like(vertices)
    for a, b, c in triangles:
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            cross = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            cross -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            for corner in (a, b, c):
                normals[corner, axis] += cross / 6
    return normals


@njit(cache=True, nogil=True)
def _draw(
    points: np.ndarray, nearness: np.ndarray, triangles: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    nearest = np.full((height, width), -1, np.int32)
    weights = np.zeros((height, width, 3), np.float32)
    disparity = np.zeros((height, width), np.float32)
    for number, (a, b, c) in enumerate(triangles):
        ax, ay = float(points[a, 0]), float(points[a, 1])
        bx, by = points[b, 0] - ax, points[b, 1] - ay
        cx, cy = points[c, 0] - ax, points[c, 1] - ay
        area = bx * cy - by * cx
        if abs(area) < 1e-9 or min(nearness[a], nearness[b], nearness[c]) <= 0:
            continue
        left, right = int(np.ceil(ax + min(0, bx, cx))), int(np.floor(ax + max(0, bx, cx)))
        top, bottom = int(np.ceil(ay + min(0, by, cy))), int(np.floor(ay + max(0, by, cy)))
        for y in range(max(top, 0), min(bottom + 1, height)):
            for x in range(max(left, 0), min(right + 1, width)):
                at_b = ((x - ax) * cy - (y - ay) * cx) / area
                at_c = ((y - ay) * bx - (x - ax) * by) / area
                at_a = 1 - at_b - at_c
                if min(at_a, at_b, at_c) < -1e-6:
                    continue
                # Disparity is what is linear on the screen; weighing by it undoes the perspective.
                at_a, at_b, at_c = at_a * nearness[a], at_b * nearness[b], at_c * nearness[c]
                here = at_a + at_b + at_c
                if here > disparity[y, x]:
                    nearest[y, x] = number
                    disparity[y, x] = here
                    weights[y, x, 0] = at_a / here
                    weights[y, x, 1] = at_b / here
                    weights[y, x, 2] = at_c / here
    return nearest, weights, disparity
