"""A decoded photo, and filtered views of it."""

import hashlib
import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from wearwhere.core.imaging.window import Box, Window, area_of, box_around, within_area

IMAGENET_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)
OUTSIDE_GREY = (124, 116, 104)  # that mean, which a network reads as "nothing"
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class Metadata:
    """All that an output may inherit from the edited photo."""

    tags: dict[int, object] = field(default_factory=dict)  # of EXIF
    rights: str = ""
    created: str = ""
    dpi: tuple[float, float] | None = None
    profile: bytes | None = None
    quantisation: tuple[tuple[int, ...], ...] = ()  # a JPEG's tables


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright photo.

    `stored` is (H, W, 3) RGB or (H, W, 4) RGBA, uint8 or uint16, in the colour space of
    `metadata.profile` (sRGB where there is none). Nobody may write to it.
    """

    stored: np.ndarray
    name: str = "the image"
    metadata: Metadata = field(default_factory=Metadata)
    _halvings: dict[int, np.ndarray] = field(default_factory=dict, repr=False)

    @cached_property
    def pixels(self) -> np.ndarray:
        """What a viewer sees: (H, W, 3) uint8 RGB, over white where the photo is transparent."""
        pixels = to_depth(self.stored, np.uint8)
        if pixels.shape[2] == 4:
            alpha = cv2.cvtColor(np.ascontiguousarray(pixels[..., 3]), cv2.COLOR_GRAY2RGB)
            pixels = 255 - cv2.multiply(255 - pixels[..., :3], alpha, scale=1 / 255)
        return np.ascontiguousarray(pixels)

    @cached_property
    def key(self) -> str:
        """Names the content, for the cache."""
        return f"{self.pixels.shape}{hashlib.sha256(self.pixels.data).hexdigest()}"

    @property
    def box(self) -> Box:
        return (0, 0, self.stored.shape[1], self.stored.shape[0])

    @property
    def window(self) -> Window:
        return Window.over(self.box)

    def reduced(self, scale: float) -> tuple[np.ndarray, Window]:
        """The smallest halving of `pixels` that has at least `scale` of its resolution."""
        wanted = math.floor(-math.log2(scale) + 1e-6)
        pixels, level = self.pixels, 0
        while level < wanted and min(pixels.shape[:2]) > 1:
            level += 1
            if level not in self._halvings:
                halved = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
                self._halvings[level] = halved
            pixels = self._halvings[level]
        height, width = pixels.shape[:2]
        return pixels, Window((0, 0, width << level, height << level), width, height)

    def warp(self, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """An antialiased view of `size` (width, height), uint8 RGB, grey beyond the photo.

        `matrix` (3, 3) takes photo points to the view's points.
        """
        pixels, window = self.reduced(math.sqrt(abs(np.linalg.det(matrix[:2, :2]))))
        to_view = matrix @ window.inverse
        return cv2.warpAffine(pixels, to_view[:2], size, borderValue=OUTSIDE_GREY)

    def view(self, window: Window) -> np.ndarray:
        """The photo on `window`'s grid, as `warp` gives it."""
        return self.warp(window.matrix, (window.width, window.height))

    def sample(self, points: np.ndarray, scale: float) -> np.ndarray:
        """The colours at `points` (H, W, 2), for a picture with `scale` pixels to each of ours."""
        pixels, window = self.reduced(min(scale * 1.2, 1))
        at = window.from_photo(points)
        area = area_of(box_around(at, 3), pixels.shape)  # `remap` takes no more than 32,767 a side
        at = within_area(at, area)
        return cv2.remap(pixels[area], at, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def inside(self, window: Window) -> np.ndarray:
        """Which of `window`'s pixels lie on the photo."""
        return Window(self.box, 1, 1).carry(np.ones((1, 1), bool), window)


def crisped(pixels: np.ndarray, zoom: float) -> np.ndarray:
    """`pixels` (H, W, 3) with some of the contrast that enlarging them `zoom` times took away."""
    if zoom < 1.15:
        return pixels
    amount = min(0.8 * (zoom - 1), 0.7)
    return cv2.addWeighted(
        pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), min(0.6 * zoom, 4)), -amount, 0
    )


def to_depth(pixels: np.ndarray, dtype: type | np.dtype) -> np.ndarray:
    """Rescale between uint8 and uint16, white to white."""
    if pixels.dtype == dtype:
        return pixels
    if dtype == np.uint8:
        return cv2.convertScaleAbs(pixels, alpha=1 / 257)
    return pixels.astype(np.uint16) * 257
