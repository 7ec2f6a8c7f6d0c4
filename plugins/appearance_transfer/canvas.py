"""The full-size picture that is being painted, addressed by areas of the working grid."""

import cv2
import numpy as np

from wearwhere.core.imaging import Area, Window, blend, crisp_alpha, grown, softened
from wearwhere.plugins.appearance_transfer.cloth import OVERHANG


class Canvas:
    """`pixels` (H, W, 3) lie on `window`, and `cloth` (H, W) is its share of each. Both are uint8.

    Skin goes under the cloth. On `grid`, the masks `clothed` and `fleshed` have each one's paint.
    """

    def __init__(self, pixels: np.ndarray, window: Window, grid: Window) -> None:
        self.pixels, self.window, self.grid = pixels, window, grid
        self.cloth = np.zeros(window.shape, np.uint8)
        self.clothed, self.fleshed = np.zeros((2, *grid.shape), bool)

    def under(self, area: Area) -> Area:
        """The full-size rows and columns under `area`."""
        return self.window.area_under(self.grid.part(area))

    def enlarged(self, area: Area, values: np.ndarray) -> np.ndarray:
        full = self.window.part(self.under(area))
        return self.grid.part(area).carry(values, full, smooth=True, extend=True)

    def outline(self, area: Area, mask: np.ndarray) -> np.ndarray:
        """`mask` as a full-size alpha, uint8."""
        return crisp_alpha(mask, self.grid.part(area), self.window.part(self.under(area)))

    def paint(self, area: Area, colours: np.ndarray, alpha: np.ndarray) -> None:
        """Put `colours` on through `alpha`, float32 from 0 to 1. Both are at full size."""
        pixels = self.pixels[self.under(area)]
        pixels[:] = blend(pixels, colours, alpha)

    def paint_skin(self, area: Area, colours: np.ndarray, alpha: np.ndarray) -> None:
        """As `paint`, but under the cloth, and with `alpha` on the grid."""
        bare = ~self.cloth[self.under(area)] / np.float32(255)
        self.paint(area, colours, self.enlarged(area, alpha) * bare)

    def lay_cloth(
        self, area: Area, colours: np.ndarray, mask: np.ndarray, alpha: np.ndarray | None = None
    ) -> None:
        """Paint `mask`, to the edge of a full-size `alpha`, and beyond where there is no cloth."""
        alpha = self.outline(area, mask) if alpha is None else alpha
        fresh = self.enlarged(area, _overhang(mask, self.clothed[area]))
        self.paint(area, colours, np.maximum(alpha / np.float32(255), fresh))
        cloth = self.cloth[self.under(area)]
        cloth[:] = cv2.add(cloth, alpha)

    def mix(self, values: np.ndarray, area: Area, wanted: np.ndarray, weight: np.ndarray) -> None:
        """Turn a full-size map's `values` toward `wanted`, by a `weight` on the grid."""
        own = values[self.under(area)]
        own[:] = blend(own, wanted, self.enlarged(area, weight))

    def lay_skin(self, area: Area, colours: np.ndarray, mask: np.ndarray) -> None:
        """Paint `mask`: softly over other skin, and beyond where there is none."""
        fresh = _overhang(mask, self.fleshed[area])
        self.paint_skin(area, colours, np.maximum(softened(mask, 0.8), fresh))

    def small(self) -> np.ndarray:
        return self.window.shrink(self.pixels, self.grid)


def _overhang(mask: np.ndarray, reached: np.ndarray) -> np.ndarray:
    """Alpha for what `mask` is the first to reach, which is added to `reached`."""
    overhang = grown(mask, OVERHANG + 1)
    fresh = softened(overhang & ~reached, 0.5)
    reached |= overhang
    return (2 * fresh).clip(0, 1)
