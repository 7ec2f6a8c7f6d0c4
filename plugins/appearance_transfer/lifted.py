"""The source's clothes, or skin, with the photographed edges, clear of what was behind them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Photo, Window, crisped, grow_box, steepened
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.heads import WORN_ON_HEAD
from wearwhere.hooks.labels import ALL_SKIN, GARMENTS, IndexMap, Label, Labels, among
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.synthesis import doubled_toward, unfringed
from wearwhere.plugins.appearance_transfer.fields import read_at

RESAMPLING = 1.25  # a warp softens about as much as enlarging this many times does
MARGIN = 0.04  # metres


@dataclass(frozen=True, eq=False)
class Lifted:
    """A `cut_out` of the source's photo, which will be shown `zoom` times as large as that.

    The mask `behind` is what its edge can be seen against. Every `field` is (h, w, 2) photo points.
    """

    cut_out: Rendering
    zoom: float
    behind: IndexMap

    def sides(self, field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Masks of what was lifted, and of what is behind it."""
        solid = read_at(self.cut_out.alpha, self.cut_out.window.from_photo(field)) > 127
        return solid, read_at(self.behind.index, self.behind.window.from_photo(field)) > 0

    def colours_at(self, field: np.ndarray) -> np.ndarray:
        window = self.cut_out.window
        scale = self.zoom / window.scale
        return crisped(self._photo.sample(window.from_photo(field), scale), max(scale, RESAMPLING))

    def alpha_at(self, field: np.ndarray) -> np.ndarray:
        alpha, window = self.cut_out.alpha, self.cut_out.window
        alpha = cv2.remap(
            alpha, window.from_photo(field), None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
        )
        return steepened(alpha, self.zoom / window.scale)

    @cached_property
    def _photo(self) -> Photo:
        return Photo(self.cut_out.pixels)


def cloth_and_flesh(
    context: Context, source: Figure, target: Figure, warp: Warp, moved: frozenset[Label]
) -> tuple[Lifted, Lifted]:
    """Once in a run, so that they can be made ready beside other work."""
    metre = source.fit.pixels_per_metre
    zoom = target.fit.pixels_per_metre / metre

    def lift(kinds: frozenset[Label], wanted: frozenset[Label]) -> Lifted:
        """With `kinds` taken as one thing, but only around the `wanted` ones."""
        labels = Labels(source.labels * among(source.labels, kinds), source.window)
        pixels, whole = source.photo.reduced(min(1.2 * zoom, 1))
        box = source.window.box_of(among(labels.index, wanted))
        area = whole.area_under(Window.over(grow_box(box, MARGIN * metre)))
        window = whole.part(area)
        inputs = {"photo": source.photo, "labels": labels, "window": window}
        alpha = context.stored(
            lambda: context.call("matte", **inputs), *inputs.values(), hooks=["matte"]
        )
        colours = unfringed(pixels[area], alpha, metre * window.scale)
        cut_out = Rendering(colours, alpha, window)
        if wanted & moved:  # other skin is redrawn
            cut_out = doubled_toward(context, cut_out, zoom / window.scale)
        behind = (labels.index == 0) & ~source.blocked
        return Lifted(cut_out, zoom, IndexMap(behind.view(np.uint8), source.window))

    cloth = frozenset(Label) - ALL_SKIN - (GARMENTS - moved)
    if moved & WORN_ON_HEAD and Label.FACE not in moved:
        cloth -= {Label.FACE}
    with_legs = any((piece.labels == Label.LEGS).any() for piece in warp.pieces)
    skin = ALL_SKIN if with_legs else ALL_SKIN - {Label.LEGS}
    return context.memo(
        (__name__, source, moved, zoom, with_legs),
        lambda: (lift(cloth, moved), lift(ALL_SKIN | {Label.FACE}, skin)),
    )
