"""Pixel grids laid over a photo.

Points are (x, y), with (0, 0) at the centre of the top-left pixel. Boxes are (x, y, width, height),
measured from that pixel's top-left corner.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

Box = tuple[float, float, float, float]
Area = tuple[slice, slice]
"""Rows and columns of an array."""


def box_around(points: np.ndarray, margin: float = 0.0) -> Box:
    """The box that holds the pixels at `points` (..., 2), with `margin` pixels to spare."""
    x, y = points[..., 0], points[..., 1]
    left, top = float(x.min()), float(y.min())
    return grow_box((left, top, float(x.max()) + 1 - left, float(y.max()) + 1 - top), margin)


def grow_box(box: Box, margin: float) -> Box:
    return (box[0] - margin, box[1] - margin, box[2] + 2 * margin, box[3] + 2 * margin)


def intersect_boxes(a: Box, b: Box) -> Box:
    """Their common part; its width or height is 0 where there is none."""
    x, y = max(a[0], b[0]), max(a[1], b[1])
    right, bottom = min(a[0] + a[2], b[0] + b[2]), min(a[1] + a[3], b[1] + b[3])
    return (x, y, max(right - x, 0), max(bottom - y, 0))


def join_boxes(*boxes: Box) -> Box:
    x, y = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return (x, y, max(b[0] + b[2] for b in boxes) - x, max(b[1] + b[3] for b in boxes) - y)


def box_holds(box: Box, points: np.ndarray) -> np.ndarray:
    """Which of `points` (..., 2) lie in the box, as booleans (...)."""
    offset = points + 0.5 - np.asarray(box[:2])
    return ((offset >= 0) & (offset <= np.asarray(box[2:]))).all(axis=-1)


def area_of(box: Box, shape: tuple[int, ...]) -> Area:
    """The pixels that `box` touches in an array of `shape`; never none, even for a box outside."""

    def span(start: float, length: float, limit: int) -> slice:
        first = min(max(math.floor(start), 0), limit - 1)
        return slice(first, min(max(math.ceil(start + length), first + 1), limit))

    return span(box[1], box[3], shape[0]), span(box[0], box[2], shape[1])


def area_around(mask: np.ndarray, margin: float = 0) -> Area:
    """The rows and columns that hold the set pixels of `mask`, with `margin` to spare."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8) if mask.dtype == bool else mask)
    return area_of(grow_box((x, y, width, height), margin), mask.shape)


def area_grid(area: Area) -> np.ndarray:
    """The (x, y) of every pixel of `area`, as float32 (h, w, 2)."""
    rows, columns = area
    grid = np.empty((rows.stop - rows.start, columns.stop - columns.start, 2), np.float32)
    grid[..., 0] = np.arange(columns.start, columns.stop)
    grid[..., 1] = np.arange(rows.start, rows.stop)[:, None]
    return grid


def points_of(mask: np.ndarray) -> np.ndarray:
    """The (x, y) of each set pixel of `mask`, row by row, as float32 (N, 2)."""
    found = cv2.findNonZero(np.ascontiguousarray(mask).view(np.uint8))
    return (
        np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2).astype(np.float32)
    )


def distances_from(point: np.ndarray, area: Area) -> np.ndarray:
    """How far each pixel of `area` is from `point`, as float32 (h, w)."""
    y, x = (np.arange(span.start, span.stop, dtype=np.float32) for span in area)
    return np.sqrt((x - float(point[0])) ** 2 + (y[:, None] - float(point[1])) ** 2)


def within_area(points: np.ndarray, area: Area) -> np.ndarray:
    """Points of an array (..., 2) as points of its part `area`."""
    return transform_points(np.array([[1, 0, -area[1].start], [0, 1, -area[0].start]]), points)


def outer_area(inner: Area, part: Area) -> Area:
    """The area `inner` of an array's `part`, as an area of the array."""
    rows, columns = (
        slice(outer.start + span.start, outer.start + span.stop)
        for outer, span in zip(part, inner, strict=True)
    )
    return rows, columns


def pixel_grid(shape: tuple[int, ...]) -> np.ndarray:
    """The (x, y) of every pixel of an array of this shape, as float32 (H, W, 2)."""
    return area_grid((slice(0, shape[0]), slice(0, shape[1])))


@dataclass(frozen=True)
class Window:
    """A grid of `width` by `height` pixels that covers `box` of a photo, at any resolution."""

    box: Box
    width: int
    height: int

    @classmethod
    def over(cls, box: Box, longest: float = math.inf, enlarge: bool = False) -> Window:
        """Cover `box`, rounded out to whole photo pixels, with at most `longest` pixels a side."""
        x, y = math.floor(box[0]), math.floor(box[1])
        width = max(math.ceil(box[0] + box[2]) - x, 1)
        height = max(math.ceil(box[1] + box[3]) - y, 1)
        scale = longest / max(width, height)
        if not enlarge:
            scale = min(scale, 1)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        return cls((x, y, width, height), *size)

    @property
    def shape(self) -> tuple[int, int]:
        return (self.height, self.width)

    @property
    def scale(self) -> float:
        """Window pixels for each photo pixel."""
        return math.sqrt(self.width * self.height / (self.box[2] * self.box[3]))

    @property
    def matrix(self) -> np.ndarray:
        """The affine map (3, 3) from photo points to window points."""
        x, y, width, height = self.box
        sx, sy = self.width / width, self.height / height
        return np.array([[sx, 0, (0.5 - x) * sx - 0.5], [0, sy, (0.5 - y) * sy - 0.5], [0, 0, 1]])

    @property
    def inverse(self) -> np.ndarray:
        """The affine map (3, 3) from window points to photo points."""
        x, y, width, height = self.box
        sx, sy = width / self.width, height / self.height
        return np.array([[sx, 0, x + (sx - 1) / 2], [0, sy, y + (sy - 1) / 2], [0, 0, 1]])

    @property
    def slices(self) -> Area:
        """The rows and columns of the photo under a whole-pixel box that lies inside it."""
        x, y, width, height = (round(value) for value in self.box)
        return slice(y, y + height), slice(x, x + width)

    def resized(self, factor: float) -> Window:
        """The same box on a grid `factor` times as fine."""
        size = max(round(self.width * factor), 1), max(round(self.height * factor), 1)
        return Window(self.box, *size)

    def part(self, area: Area) -> Window:
        """The window of these rows and columns."""
        rows, columns = area
        sx, sy = self.box[2] / self.width, self.box[3] / self.height
        width, height = columns.stop - columns.start, rows.stop - rows.start
        corner = self.box[0] + columns.start * sx, self.box[1] + rows.start * sy
        return Window((*corner, width * sx, height * sy), width, height)

    def area_under(self, other: Window) -> Area:
        """The rows and columns of this grid that `other` touches."""
        sx, sy = self.width / self.box[2], self.height / self.box[3]
        x, y = (other.box[0] - self.box[0]) * sx, (other.box[1] - self.box[1]) * sy
        return area_of((x, y, other.box[2] * sx, other.box[3] * sy), self.shape)

    def from_photo(self, points: np.ndarray) -> np.ndarray:
        """Photo points (..., 2) as window points."""
        return transform_points(self.matrix, points)

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        """Window points (..., 2) as photo points."""
        return transform_points(self.inverse, points)

    def box_of(self, mask: np.ndarray) -> Box:
        """The photo's box around the set pixels of `mask`, which lies on this grid."""
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        sx, sy = self.box[2] / self.width, self.box[3] / self.height
        return (self.box[0] + x * sx, self.box[1] + y * sy, width * sx, height * sy)

    def shrink(self, pixels: np.ndarray, to: Window) -> np.ndarray:
        """Carry a picture smoothly to a grid that may be much coarser."""
        if to.scale > 0.5 * self.scale:
            return self.carry(pixels, to, smooth=True, extend=True).copy()
        small = self.resized(to.scale / self.scale)
        pixels = cv2.resize(pixels, (small.width, small.height), interpolation=cv2.INTER_AREA)
        return small.carry(pixels, to, smooth=True, extend=True)

    def carry(
        self, array: np.ndarray, to: Window, smooth: bool = False, extend: bool = False
    ) -> np.ndarray:
        """Resample `array` (H, W[, C]) from this grid to another over the same photo.

        Beyond this window the result is 0, or with `extend` the nearest value.
        """
        if to == self:
            return array
        if smooth and array.dtype != bool:
            matrix = (to.matrix @ self.inverse)[:2]
            border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
            return cv2.warpAffine(array, matrix, (to.width, to.height), borderMode=border)
        # OpenCV's nearest breaks a tie by how many threads were free, so runs would differ.
        back = self.matrix @ to.inverse
        for axis in (1, 0) if to.height > self.height else (0, 1):
            step, start = back[1 - axis, [1 - axis, 2]]
            nearest = np.floor(step * np.arange(to.shape[axis]) + start + 0.500001).astype(np.intp)
            array = array.take(nearest, axis, mode="clip")
            if not extend:
                array.swapaxes(0, axis)[(nearest < 0) | (nearest >= self.shape[axis])] = 0
        return array


def transform_points(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Apply an affine `matrix` (2 or 3 rows, 3 columns) to `points` (..., 2), as float32."""
    points = np.asarray(points, np.float32)
    if points.size == 0:
        return points
    moved = cv2.transform(points.reshape(1, -1, 2), matrix[:2].astype(np.float64))
    return moved.reshape(points.shape)
