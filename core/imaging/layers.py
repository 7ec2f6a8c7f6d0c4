"""Changes to a photo, as layers over it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core.imaging.photo import to_depth
from wearwhere.core.imaging.window import Window


@dataclass(frozen=True, eq=False)
class Layer:
    """`pixels` (h, w, 4) uint8 RGBA, not premultiplied, with their corner at `offset` (x, y).

    A layer that `erases` makes what is below it transparent, as far as its own alpha goes. `hidden`
    (h, w) uint8 is how far something in the photo stands in front: an editor's mask, inverted. A
    `guide` is for the user to paint on, and editors show the photo through it.
    """

    name: str
    pixels: np.ndarray
    offset: tuple[int, int]
    erases: bool = False
    hidden: np.ndarray | None = None
    guide: bool = False

    @classmethod
    def cropped(
        cls, name: str, colours: np.ndarray, alpha: np.ndarray, window: Window, erases: bool = False
    ) -> Layer | None:
        """What shows of `colours` through `alpha`, both uint8 on a full-size `window`, if any."""
        x, y, width, height = cv2.boundingRect(alpha)
        if width == 0:
            return None
        part = np.s_[y : y + height, x : x + width]
        # Colours under zero alpha are dropped: they may show more of another photo than was asked.
        pixels = cv2.merge([*cv2.split(cv2.copyTo(colours[part], alpha[part])), alpha[part]])
        return cls(name, pixels, (round(window.box[0]) + x, round(window.box[1]) + y), erases)

    def behind(self, cover: np.ndarray, window: Window) -> Layer:
        """This layer, hidden by `cover`, which is uint8 on a full-size `window`."""
        hidden = window.carry(cover, Window.over(self.box))
        return replace(self, hidden=hidden) if hidden.any() else self

    @property
    def alpha(self) -> np.ndarray:
        """(h, w) uint8: how much of each pixel shows."""
        alpha = self.pixels[..., 3]
        return alpha if self.hidden is None else cv2.multiply(alpha, ~self.hidden, scale=1 / 255)

    @property
    def box(self) -> tuple[int, int, int, int]:
        return (*self.offset, self.pixels.shape[1], self.pixels.shape[0])


def flatten(original: np.ndarray, layers: Iterable[Layer]) -> np.ndarray:
    """A copy of `original` (H, W, 3 or 4) under the layers. Untouched pixels keep their values."""
    image = original.copy()
    opaque = np.iinfo(image.dtype).max
    for layer in layers:
        below = image[Window.over(layer.box).slices]
        alpha = layer.alpha / np.float32(255)
        touched = alpha > 0
        if layer.erases:
            below[..., 3] = np.rint(below[..., 3] * (1 - alpha))
            continue
        if image.shape[2] == 4:
            total = alpha + below[..., 3] / np.float32(opaque) * (1 - alpha)
            alpha = np.divide(alpha, total, out=alpha, where=touched)
            below[..., 3] = np.rint(total * opaque)
        colours = to_depth(cv2.cvtColor(layer.pixels, cv2.COLOR_RGBA2RGB), image.dtype)
        below[..., :3] = blend(below[..., :3], colours, alpha)
    return image


def blend(below: np.ndarray, above: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """`above` over `below`, (H, W, C) of one type, by `alpha` (H, W) float32 from 0 to 1."""
    if below.dtype == np.uint16:  # OpenCV takes no 16 bits, and its floats come back 1e-5 low
        return np.rint(below + alpha[..., None] * (above.astype("f4") - below)).astype(np.uint16)
    return cv2.blendLinear(above, below, alpha, 1 - alpha)
