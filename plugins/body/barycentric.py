"""The `correspondence` hook: the same triangle and barycentric weights on both meshes."""

import cv2
import numpy as np

from wearwhere.core import PluginError, hookimpl
from wearwhere.hooks.figures import Correspondence, Figure
from wearwhere.plugins.body.rasteriser import DEPTH_TOLERANCE


@hookimpl
def correspondence(source: Figure, target: Figure) -> Correspondence:
    if not np.array_equal(source.fit.surface.triangles, target.fit.surface.triangles):
        raise PluginError("barycentric correspondence needs both people fitted with the same mesh")
    mesh = target.raster.mask
    vertices = source.fit.vertices
    # Weighted by depth, points in the photo blend as they do in space.
    weighted = source.fit.camera.project(vertices) * vertices[:, 2:]
    x, y, depth = cv2.split(target.raster.interpolate(np.column_stack([weighted, vertices[:, 2]])))
    points = cv2.merge([each / np.maximum(depth, 1e-6) for each in (x, y)])
    at = source.window.from_photo(points)
    nearest = cv2.remap(source.raster.disparity, at, None, cv2.INTER_NEAREST)
    return Correspondence(points, mesh & (nearest > 0) & (nearest * (depth - DEPTH_TOLERANCE) <= 1))
