"""Changes to a photo, as layers over it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from wearwhere.core.imaging.window import Window

BAND = 64  # rows flattened at a time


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
    """A copy of `original` (H, W, 3 or 4) under the layers. Untouched pixels keep their values.

    It rounds once, not after each layer, to stay within a level of what editors make of them.
    """
    image, layers = original.copy(), list(layers)
    for top in range(0, len(image), BAND):
        met = [each for each in layers if -each.box[3] < each.offset[1] - top < BAND]
        if met:
            left = min(each.offset[0] for each in met)
            right = max(each.offset[0] + each.box[2] for each in met)
            band = image[top : top + BAND, left:right]
            exact = band.astype(np.float32)
            for layer in met:
                _lay_over(exact, (left, top), layer, np.iinfo(image.dtype).max)
            band[:] = np.rint(exact, out=exact)
    return image


def _lay_over(band: np.ndarray, corner: tuple[int, int], layer: Layer, opaque: int) -> None:
    """Changes `band` (h, w, 3 or 4) float32, which runs to `opaque` and starts at `corner`."""
    x, y = layer.offset[0] - corner[0], layer.offset[1] - corner[1]
    rows = np.s_[max(-y, 0) : len(band) - y]
    pixels = layer.pixels[rows]
    below = band[max(y, 0) :, x:][: len(pixels), : pixels.shape[1]]
    alpha = pixels[..., 3] / np.float32(255)
    if layer.hidden is not None:
        alpha *= ~layer.hidden[rows] / np.float32(255)
    if layer.erases:
        below[..., 3] *= 1 - alpha
        return
    if band.shape[2] == 4:
        total = alpha + below[..., 3] / opaque * (1 - alpha)
        alpha = np.divide(alpha, total, out=alpha, where=alpha > 0)
        below[..., 3] = total * opaque
    colours = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB) * np.float32(opaque / 255)
    colours -= below[..., :3]
    colours *= cv2.merge([alpha] * 3)
    below[..., :3] += colours


def blend(below: np.ndarray, above: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """`above` over `below`, (H, W, C) uint8 or float32, by `alpha` (H, W) float32 from 0 to 1."""
    return cv2.blendLinear(above, below, alpha, 1 - alpha)
