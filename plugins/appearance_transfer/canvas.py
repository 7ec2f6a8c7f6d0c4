"""The full-size picture that is being painted, addressed by areas of the working grid."""

import numpy as np

from wearwhere.core.imaging import Area, Window, blend, grown, softened
from wearwhere.plugins.appearance_transfer.cloth import OVERHANG


class Canvas:
    """`pixels` (H, W, 3) uint8 lie on `window`. The mask `reached`, on `grid`, has paint."""

    def __init__(
        self, pixels: np.ndarray, window: Window, grid: Window, reached: np.ndarray
    ) -> None:
        self.pixels, self.window, self.grid, self.reached = pixels, window, grid, reached

    def under(self, area: Area) -> tuple[Window, np.ndarray]:
        """The full-size window under `area`, and a view of its pixels."""
        own = self.window.area_under(self.grid.part(area))
        return self.window.part(own), self.pixels[own]

    def enlarged(self, area: Area, values: np.ndarray) -> np.ndarray:
        return self.grid.part(area).carry(values, self.under(area)[0], smooth=True, extend=True)

    def paint(self, area: Area, colours: np.ndarray, alpha: np.ndarray) -> None:
        """Put full-size `colours` on, through `alpha` on the working grid."""
        pixels = self.under(area)[1]
        pixels[:] = blend(pixels, colours, self.enlarged(area, alpha))

    def lay(self, area: Area, colours: np.ndarray, mask: np.ndarray) -> None:
        """Paint `mask`: softly over what is painted, and a little beyond where nothing is."""
        overhang = grown(mask, OVERHANG + 1)
        fresh = softened(overhang & ~self.reached[area], 0.5)
        self.paint(area, colours, np.maximum(softened(mask, 0.8), (2 * fresh).clip(0, 1)))
        self.reached[area] |= overhang

    def small(self) -> np.ndarray:
        return self.window.shrink(self.pixels, self.grid)
