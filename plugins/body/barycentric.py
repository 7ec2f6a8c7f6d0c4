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
    on_source = target.raster.interpolate(source.fit.vertices)[mesh]
    points, depth = np.zeros((*mesh.shape, 2), np.float32), np.zeros(mesh.shape, np.float32)
    points[mesh], depth[mesh] = source.fit.camera.project(on_source), on_source[:, 2]
    at = source.window.from_photo(points)
    nearest = cv2.remap(source.raster.disparity, at, None, cv2.INTER_NEAREST)
    return Correspondence(points, mesh & (nearest > 0) & (nearest * (depth - DEPTH_TOLERANCE) <= 1))
