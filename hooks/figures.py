"""What passes between the stages that dress one person in another's clothes."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from wearwhere.core.imaging import (
    Area,
    Photo,
    Window,
    area_around,
    between,
    crisp_alpha,
    grown,
    opened,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.bodies import Fit, Raster
from wearwhere.hooks.labels import Index, Label, among, on_legs

LEAST_THING, BESIDE = 0.12, 0.1  # metres a side; metres


@dataclass(frozen=True, eq=False)
class Figure:
    """One person, with every map (H, W) on the working grid of `raster.window`.

    `labels` holds `Label`s and `parts` the parser's `Part`s. `others` marks their neighbours.
    `bag_chance` is as in `Labels`, and `landmarks` as in `Face`, for a face that will move alone.
    A `mannequin` is a posed mesh, which the photo does not show.
    """

    photo: Photo
    fit: Fit
    raster: Raster
    labels: np.ndarray
    parts: np.ndarray
    others: np.ndarray
    bag_chance: np.ndarray | None = None
    mannequin: bool = False
    landmarks: np.ndarray | None = None

    @property
    def window(self) -> Window:
        return self.raster.window

    @property
    def metre(self) -> float:
        """Working pixels in a metre, at the person's distance."""
        return self.fit.pixels_per_metre * self.window.scale

    @cached_property
    def pixels(self) -> np.ndarray:
        """(H, W, 3) uint8 RGB."""
        return self.photo.view(self.window)

    @cached_property
    def key(self) -> str:
        """Names the content, for the cache."""
        fit, whole = self.fit, hashlib.sha256(repr((self.window, self.photo.box)).encode())
        body = (fit.points, fit.vertices, fit.joints, fit.keypoints, fit.surface.parts)
        maps = (self.pixels, self.labels, self.parts, self.others, self.raster.disparity)
        for array in (*body, *maps, *([] if self.bag_chance is None else [self.bag_chance])):
            whole.update(np.ascontiguousarray(array).data)
        return whole.hexdigest()

    @cached_property
    def unseen(self) -> np.ndarray:
        """Where the person could be without showing: beyond the photo, or behind a neighbour."""
        return self.others | ~self.photo.inside(self.window)

    @cached_property
    def blocked(self) -> np.ndarray:
        """Where the body must be but does not show: behind furniture, a neighbour or the frame."""
        # A leg that the fit put between the two real ones is not behind anything.
        astray = between(among(self.labels, (Label.LEGS, Label.BOTTOM)))
        astray &= on_legs(self.raster.parts)
        missing = opened(self.raster.mask & (self.labels == 0) & ~astray, 0.03 * self.metre)
        return self.unseen | self.things(missing)

    def things(self, gaps: np.ndarray) -> np.ndarray:
        """Those of the mask `gaps` that are large, or in hand. The rest are errors of a label."""
        held = touching(gaps, grown(self.labels == Label.HANDS, 3))
        return held | without_specks(gaps, (LEAST_THING * self.metre) ** 2)

    @cached_property
    def relief(self) -> np.ndarray:
        """The mesh's disparity (H, W) float32, from 0 far behind the hips to 1 well before them."""
        depth = 1 / np.maximum(self.raster.disparity, 1e-3)
        return (0.5 + 1.5 * (np.float32(self.fit.joints[0, 2]) - depth)).clip(0, 1)

    def kept_in(self, layout: np.ndarray, moved: frozenset[Label]) -> np.ndarray:
        """Where this person keeps their own pixels, once they wear `layout` (H, W)."""
        return (layout == self.labels) & (layout > 0) & ~among(layout, moved)

    def absorbing(self, where: np.ndarray, into: np.ndarray) -> Figure:
        """With each pixel of the mask `where` labelled as the nearest of the mask `into`."""
        if not where.any():
            return self
        area, labels = area_around(where, BESIDE * self.metre), self.labels.copy()
        area = area if into[area].any() else area_around(where | into)
        np.copyto(labels[area], spread_nearest(labels[area], into[area]), where=where[area])
        return replace(self, labels=labels)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Points in the fit's space (..., 3) on the working grid."""
        return self.window.from_photo(self.fit.camera.project(points))


@dataclass(frozen=True, eq=False)
class Correspondence:
    """For each pixel of the target's mesh, the same spot of the body in the source.

    `points` (H, W, 2) are source photo pixels, and mean nothing off the mesh. `seen` (H, W) marks
    the spots that the source's camera sees too.
    """

    points: np.ndarray
    seen: np.ndarray


class Section(Index):
    """The stretches of a dressed figure that move independently. The trunk has all that hangs."""

    TRUNK = 1
    HEAD = 2
    LEFT_UPPER_ARM = 3
    RIGHT_UPPER_ARM = 4
    LEFT_FOREARM = 5
    RIGHT_FOREARM = 6
    LEFT_THIGH = 7
    RIGHT_THIGH = 8
    LEFT_SHIN = 9
    RIGHT_SHIN = 10
    LEFT_FOOT = 11
    RIGHT_FOOT = 12
    LEGS = 13  # in a warp: the six before, where they move as one
    BAG = 14  # in a warp, once for each that moves


FOREARMS = (Section.LEFT_FOREARM, Section.RIGHT_FOREARM)


@dataclass(frozen=True, eq=False)
class Piece:
    """What one section wears, over `area` of a figure's working grid.

    `labels` (h, w) continues beneath whatever hid it, and `shown` (h, w) marks where it was really
    photographed. In a warp, `field` (h, w, 2) is where each pixel lies in the source photo.
    """

    section: Section
    area: Area
    labels: np.ndarray
    shown: np.ndarray
    field: np.ndarray


@dataclass(frozen=True, eq=False)
class Warp:
    """The source's pieces on the target's grid, from back to front."""

    pieces: tuple[Piece, ...]

    def sections(self, shape: tuple[int, ...]) -> np.ndarray:
        """The `Section` of the frontmost piece below the head, on a grid of `shape`, or 0."""
        sections = np.zeros(shape, np.uint8)
        for piece in self.pieces:
            if piece.section != Section.HEAD:
                sections[piece.area][piece.labels > 0] = piece.section
        return sections

    def labels(self, shape: tuple[int, ...], kinds: frozenset[Label]) -> np.ndarray:
        """(H, W) uint8: the pieces' labels of these `kinds`, the nearest on top."""
        labels = np.zeros(shape, np.uint8)
        for piece in self.pieces:
            np.copyto(labels[piece.area], piece.labels, where=among(piece.labels, kinds))
        return labels

    def photographed(self, shape: tuple[int, ...], margin: float = 0) -> np.ndarray:
        """Where on a grid of `shape` the frontmost piece has real pixels for `margin` around."""
        real = np.zeros(shape, bool)
        for piece in self.pieces:
            np.copyto(real[piece.area], grown(piece.shown, -margin), where=piece.labels > 0)
        return real


@dataclass(frozen=True, eq=False)
class Painting:
    """`pixels` (H, W, 3) uint8 RGB on `window`, which has the photo's own resolution.

    `invented`, on the working grid, marks what was made up and not moved from a photo. A painter
    who keeps the photographed edges gives two more maps, (H, W) uint8: `alpha`, to be cut out by in
    place of the layout's outline, and `cloth`, the share of each pixel that lies over skin.
    """

    pixels: np.ndarray
    window: Window
    invented: np.ndarray
    alpha: np.ndarray | None = None
    cloth: np.ndarray | None = None

    def shade(self, light: np.ndarray, grid: Window) -> None:
        """Multiply the pixels under `grid` by the gains `light` (H, W) float32, which lie on it."""
        under = self.window.area_under(grid)
        gains = grid.carry(light, self.window.part(under), smooth=True, extend=True)
        self.pixels[under] = cv2.multiply(
            self.pixels[under], cv2.merge([gains] * 3), dtype=cv2.CV_8U
        )

    def outline(self, mask: np.ndarray, grid: Window) -> np.ndarray:
        """The alpha (H, W) uint8 of what was painted for the layout's `mask`, on `grid`."""
        return crisp_alpha(mask, grid, self.window) if self.alpha is None else self.alpha
