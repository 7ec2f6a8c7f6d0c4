"""The source's clothes, or skin, with the photographed edges, clear of what was behind them."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Photo, Window, crisped, grow_box, own_colours, steepened
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label, Labels, among
from wearwhere.plugins.appearance_transfer.fields import read_at

MARGIN, COLOUR_REACH = 0.04, 0.006  # metres


@dataclass(frozen=True, eq=False)
class Lifted:
    """`pixels` and `alpha` (H, W) uint8 are on `window`, and will be enlarged `zoom` times.

    `behind`, on the source's `grid`, marks what an edge can be seen against.
    """

    pixels: Photo
    alpha: np.ndarray
    window: Window
    zoom: float
    behind: np.ndarray
    grid: Window

    @classmethod
    def of(cls, context: Context, source: Figure, kinds: Iterable[Label], zoom: float) -> "Lifted":
        """The labels `kinds`. `zoom` is the new picture's pixels for each of the source's."""
        metre = source.fit.pixels_per_metre
        labels = Labels(source.labels * among(source.labels, kinds), source.window)
        pixels, whole = source.photo.reduced(min(1.2 * zoom, 1))
        box = grow_box(source.window.box_of(labels.index), MARGIN * metre)
        area = whole.area_under(Window.over(box))
        window = whole.part(area)
        alpha = context.call("matte", photo=source.photo, labels=labels, window=window)
        colours = own_colours(pixels[area], alpha, max(COLOUR_REACH * metre * window.scale, 2))
        behind = (labels.index == 0) & ~source.blocked
        return cls(Photo(colours), alpha, window, zoom / window.scale, behind, source.window)

    def sides(self, field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At photo points (h, w, 2): masks of what was lifted, and of what is behind."""
        solid = read_at(self.alpha, self.window.from_photo(field)) > 127
        return solid, read_at(self.behind, self.grid.from_photo(field))

    def colours_at(self, field: np.ndarray) -> np.ndarray:
        return crisped(self.pixels.sample(self.window.from_photo(field), 1), self.zoom)

    def alpha_at(self, field: np.ndarray) -> np.ndarray:
        at = self.window.from_photo(field)
        alpha = cv2.remap(self.alpha, at, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return steepened(alpha, self.zoom)
