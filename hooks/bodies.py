"""Bodies, their fits to a photo, and pictures of those fits.

Space is in metres, with x to the right, y down and z away from the camera. A body at rest stands
upright and faces the camera, so +x is its own left.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wearwhere.core.imaging import Window
from wearwhere.hooks.people import Joint

PARENTS = np.array(
    [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21]
)
"""The skeleton that every body has: the parent of each `Part`'s joint."""


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh of any topology, and what its vertices mean.

    `rest` (V, 3) is the average body at rest. `triangles` (T, 3) wind so that the right-hand rule
    points outward. `skinning` (V, 24) is each vertex's share in each `Part`, and sums to 1.
    `private` (V, 2) is positive on the chest (column 0) and pelvis (column 1) that a swimsuit would
    cover, and falls smoothly through 0 at their edges.
    """

    rest: np.ndarray
    triangles: np.ndarray
    skinning: np.ndarray
    private: np.ndarray

    @cached_property
    def parts(self) -> np.ndarray:
        """Each vertex's `Part`, (V,) uint8."""
        return (self.skinning.argmax(axis=1) + 1).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Body:
    """A skinned model with linear shape.

    `joints` (24, 3) are at rest. `shapes` (S, V, 3) and `joint_shapes` (S, 24, 3) are offsets for
    one standard deviation of each coefficient. `keypoints` (23, V) weighs the vertices into each
    `Joint`.
    """

    surface: Surface
    joints: np.ndarray
    shapes: np.ndarray
    joint_shapes: np.ndarray
    keypoints: np.ndarray

    @cached_property
    def key(self) -> str:
        """Names the content, for the cache: a plugin may read its body from any file."""
        arrays = (self.surface.rest, self.surface.skinning, self.shapes, self.keypoints)
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


@dataclass(frozen=True)
class Camera:
    """A pinhole at the origin that looks along z. `focal` and `centre` are in photo pixels."""

    focal: float
    centre: tuple[float, float]

    def project(self, points: np.ndarray) -> np.ndarray:
        """Points in space (..., 3) as photo points (..., 2)."""
        return self.focal * points[..., :2] / points[..., 2:] + self.centre


@dataclass(frozen=True, eq=False)
class Fit:
    """A posed mesh before its camera.

    `vertices` (V, 3), the skeleton's `joints` (24, 3) and `keypoints` (23, 3) are in space. `shape`
    (S,) is the body's coefficients.
    """

    surface: Surface
    vertices: np.ndarray
    joints: np.ndarray
    keypoints: np.ndarray
    shape: np.ndarray
    camera: Camera

    @property
    def pixels_per_metre(self) -> float:
        return self.camera.focal / float(self.joints[0, 2])

    @cached_property
    def points(self) -> np.ndarray:
        """The vertices in the photo, (V, 2)."""
        return self.camera.project(self.vertices)

    def yaw(self, across: str = "SHOULDER") -> float:
        """Degrees that the line `across` a pair of joints is turned from facing the camera.

        It is positive for someone who faces the image's right, and 180 from behind.
        """
        x, _, z = self.keypoints[Joint[f"LEFT_{across}"]] - self.keypoints[Joint[f"RIGHT_{across}"]]
        return float(np.degrees(np.arctan2(z, x)))

    def turn_from(self, other: Fit) -> float:
        """Degrees, from 0 to 180, between the ways that two bodies face."""
        return abs((self.yaw() - other.yaw() + 180) % 360 - 180)

    def moved(self, zoom: float, shift: np.ndarray) -> Fit:
        """The same body, seen where each photo point has gone to `zoom * point + shift`."""
        x, y = (zoom * np.array(self.camera.centre) + shift).tolist()
        return replace(self, camera=Camera(zoom * self.camera.focal, (x, y)))


@dataclass(frozen=True, eq=False)
class Raster:
    """A fit drawn on `window`'s grid.

    `triangle` (H, W) int32 is the nearest triangle, or -1. `weights` (H, W, 3) are its barycentric
    weights. `disparity` (H, W) is 1 / depth, or 0 off the mesh. `visible` (V,) marks the vertices
    that face the camera, unhidden, inside the window.
    """

    surface: Surface
    window: Window
    triangle: np.ndarray
    weights: np.ndarray
    disparity: np.ndarray
    visible: np.ndarray

    @cached_property
    def mask(self) -> np.ndarray:
        return self.triangle >= 0

    @cached_property
    def parts(self) -> np.ndarray:
        """(H, W) uint8 `Part`s, 0 off the mesh."""
        surface = self.surface
        corners, weights = self._covered
        candidates = surface.parts.take(corners)
        parts = candidates[:, 0].copy()
        mixed = np.flatnonzero((parts != candidates[:, 1]) | (parts != candidates[:, 2]))
        shares = surface.skinning[corners[mixed, :, None], candidates[mixed, None] - 1]
        parts[mixed] = candidates[mixed, np.einsum("nk,nkc->nc", weights[mixed], shares).argmax(1)]
        return self._spread(parts)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """Draw `values` (V, ...), each pixel taking its nearest vertex's. 0 off the mesh."""
        corners, weights = self._covered
        return self._spread(values[corners[np.arange(len(corners)), weights.argmax(axis=1)]])

    def interpolate(self, values: np.ndarray) -> np.ndarray:
        """Blend `values` (V, C) across the triangles, as float32 (H, W, C). 0 off the mesh."""
        corners, weights = self._covered
        at_corners = values.astype(np.float32).take(corners, axis=0)
        return self._spread(np.einsum("nk,nkc->nc", weights, at_corners))

    @cached_property
    def _covered(self) -> tuple[np.ndarray, np.ndarray]:
        pixels = np.flatnonzero(self.mask)
        corners = self.surface.triangles.take(self.triangle.take(pixels), axis=0)
        return corners, self.weights.reshape(-1, 3).take(pixels, axis=0)

    @cached_property
    def _ranks(self) -> np.ndarray:
        """(H, W): the mesh's pixels numbered from 1."""
        return self.mask.cumsum().reshape(self.mask.shape) * self.mask

    def _spread(self, values: np.ndarray) -> np.ndarray:
        nothing = np.zeros((1, *values.shape[1:]), values.dtype)
        return np.concatenate([nothing, values]).take(self._ranks, axis=0)
