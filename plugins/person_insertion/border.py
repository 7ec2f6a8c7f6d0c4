"""A print's white border, a film still's black bars, a listing's padding: nobody stands there."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core import Edit
from wearwhere.core.imaging import Photo, Window

SAMPLES = 64  # along each line
BLUR = 0.004  # of the photo, within which an edge is over
# Levels: the most that a border's line varies, and the least that the picture beside it differs.
PRINTED, PADDED = (3, 14), (1.5, 3)
BLOCK = 8  # pixels, as in a JPEG
MOSTLY = 0.7


@dataclass(frozen=True, eq=False)
class Framed:
    """`picture` is the part of `photo` inside its borders, which lies on `window`."""

    photo: Photo
    picture: Photo
    window: Window

    @classmethod
    def of(cls, photo: Photo, window: Window | None = None) -> Framed:
        window = window or picture_in(photo)
        if window == photo.window:
            return cls(photo, photo, window)
        return cls(photo, Photo(photo.stored[window.slices], photo.name, photo.metadata), window)

    @property
    def corner(self) -> tuple[int, int]:
        return round(self.window.box[0]), round(self.window.box[1])

    def box_of(self, box: list[int]) -> list[int]:
        """A box of the picture, on the photo."""
        return [box[0] + self.corner[0], box[1] + self.corner[1], *box[2:]]

    def restored(self, edit: Edit) -> Edit:
        """An edit of the picture, on the photo."""
        x, y = self.corner
        layers = [replace(n, offset=(n.offset[0] + x, n.offset[1] + y)) for n in edit.layers]
        return Edit(self.photo, layers, edit.details, edit.notes)


def picture_in(photo: Photo) -> Window:
    """The part of the photo inside its borders, at full size. They come in opposite pairs."""
    pixels = photo.pixels
    (left, right), (top, bottom) = _borders(pixels.transpose(1, 0, 2)), _borders(pixels)
    return Window.over((left, top, photo.box[2] - left - right, photo.box[3] - top - bottom))


def _borders(lines: np.ndarray) -> tuple[int, int]:
    """How many of `lines` (N, length, 3) are border, at the start and at the end."""
    some = np.ascontiguousarray(lines[:, :: max(lines.shape[1] // (4 * SAMPLES), 1)])
    lines = cv2.resize(some, (SAMPLES, len(lines)), interpolation=cv2.INTER_AREA)
    (first, clear), (last, also) = (_border(side, *PRINTED) for side in (lines, lines[::-1]))
    if clear and also:
        return first, last
    # Padding may be nearly the backdrop's colour, but it is as wide on both sides.
    (first, clear), (last, also) = (_border(side, *PADDED) for side in (lines, lines[::-1]))
    alike = first and last and abs(first - last) <= 1
    return (first, last) if alike and (clear or also) else (0, 0)


def _border(lines: np.ndarray, plain: float, step: float) -> tuple[int, bool]:
    """How many of `lines` are one plain colour, and whether a straight edge ends them."""
    unlike = np.abs(lines[: len(lines) // 3 + 1].astype(np.int16) - lines[0, 0]).max(axis=2)
    if not (rough := int(np.argmax(unlike.mean(axis=1) > plain))):
        return 0, False
    # Compression spreads the edge into the border.
    blur = max(round(BLUR * len(lines)), 1)
    near = np.median(unlike[rough - 1 : rough + max(BLOCK, 2 * blur)], axis=1)
    depth = rough + int(np.diff(near).argmax())
    beyond = unlike[min(depth + blur, len(unlike) - 1)]
    return depth, bool((beyond > step).mean() > MOSTLY)
