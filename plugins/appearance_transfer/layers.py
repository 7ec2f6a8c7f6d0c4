"""Cutting the painted clothes and the filled background into layers over the target."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core.imaging import (
    Layer,
    Window,
    area_around,
    crisp_alpha,
    grown,
    opened,
    spread_nearest,
    unmix,
    without_specks,
)
from wearwhere.hooks.backdrop import background_layers
from wearwhere.hooks.figures import Figure, Painting
from wearwhere.hooks.labels import BARE, Label, among
from wearwhere.hooks.people import Face
from wearwhere.plugins.appearance_transfer.lookalikes import lookalikes
from wearwhere.plugins.appearance_transfer.shading import contact_shadows
from wearwhere.plugins.appearance_transfer.skin import SEAM

# From the bottom up.
LAYERS = {
    "Skin": (Label.SKIN, Label.LEGS, Label.HANDS),
    "Face": (Label.FACE,),
    "Shoes": (Label.SHOES,),
    "Bottom": (Label.BOTTOM, Label.SKIRT),
    "Dress": (Label.DRESS,),
    "Top": (Label.TOP, Label.OUTER),
    "Accessories": (Label.ACCESSORIES, Label.BELT, Label.SCARF, Label.BAG),
    "Hair": (Label.HAIR,),
    "Headwear": (Label.HEADWEAR,),
}
LAYER_OF_LABEL = np.zeros(len(Label), np.uint8)
for _number, _labels in enumerate(LAYERS.values(), 1):
    LAYER_OF_LABEL[list(_labels)] = _number
SHADOW_TINT = (16, 6, 4)  # warm, as light is that has been through skin
HALO = 3  # working pixels around an old garment that may still hold its colour
UNDER_HAIR = 3  # working pixels that new cloth runs in under the hair, which is matted back on
STRANDS, LEFT_BEHIND, SPECK = 0.02, 0.05, 0.02  # metres


class Stencil(NamedTuple):
    """A layer's name, and its alpha (H, W) uint8 at full size."""

    name: str
    alpha: np.ndarray


def cut_from(painting: Painting, stencils: list[Layer | Stencil]) -> list[Layer]:
    layers = (
        Layer.cropped(each.name, painting.pixels, each.alpha, painting.window)
        if isinstance(each, Stencil)
        else each
        for each in stencils
    )
    return [layer for layer in layers if layer]


class Cutter:
    """Knows what a layout changes, and makes the layers that do it."""

    def __init__(
        self, target: Figure, layout: np.ndarray, moved: frozenset[Label], window: Window
    ) -> None:
        self._target, self._layout, self._window = target, layout, window
        self.kept = target.kept_in(layout, moved)
        # A speck or hairline on its own would only be a faint stain on the background.
        new = opened(layout > 0, 1) & ~self.kept
        self._removed = (target.labels > 0) & ~self.kept
        self.new = without_specks(new, (SPECK * target.metre) ** 2) | (new & self._removed)

    @cached_property
    def _gone(self) -> np.ndarray:
        target, reach = self._target, LEFT_BEHIND * self._target.metre
        scenery = (target.labels == 0) & ~target.others
        return self._removed | lookalikes(target.pixels, self._removed, scenery, reach)

    @cached_property
    def people(self) -> np.ndarray:
        return (self._target.labels > 0) | self._target.others | self._gone

    @cached_property
    def hole(self) -> np.ndarray:
        return grown(self._gone, HALO) & ~self.kept & ~self._target.others & ~grown(self.new, -2)

    def stencils(self, fill: Painting, face: Face | None, shadows: float) -> list[Layer | Stencil]:
        """Every layer from the bottom up. Those that need the painting are still stencils.

        Inside `face` the target must keep every pixel. `shadows` runs from 0 to 1.
        """
        grid, window, new, kept = self._target.window, self._window, self.new, self.kept
        photo, free = self._target.photo, ~self._sealed(face)
        behind = crisp_alpha(self.hole & ~(new & grown(kept, 2)), grid, window) * free
        hair, bare = kept & (self._layout == Label.HAIR), among(self._layout, BARE)
        tucked = (grown(new, 1) & kept) | (grown(new & self._removed, UNDER_HAIR) & hair)
        tucked |= grown(new & bare, SEAM * self._target.metre + 2) & kept & bare
        # The layers share one painting, so hard borders between them show no seam.
        alpha = crisp_alpha(new | tucked, grid, window) * free
        kinds = LAYER_OF_LABEL.take(self._layout)
        owner = grid.carry(spread_nearest(kinds, new), window, extend=True)
        present = np.bincount(kinds[new], minlength=len(LAYERS) + 1)
        if photo.stored.shape[2] == 4:  # no shadow falls on thin air
            free &= (alpha > 0) | ((photo.stored[window.slices][..., 3] > 0) & (behind == 0))
        layers = [
            *background_layers(photo, fill, behind, self.people, grid),
            *(
                Stencil(name, alpha * (owner == n))
                for n, name in enumerate(LAYERS, 1)
                if present[n]
            ),
            self._shadow(shadows, free),
            self._hair_edge(hair, cv2.max(alpha, behind)),
        ]
        return [layer for layer in layers if isinstance(layer, Layer | Stencil)]

    def _shadow(self, strength: float, free: np.ndarray) -> Layer | None:
        if not strength:
            return None
        darkness = cv2.convertScaleAbs(
            contact_shadows(self._target, self._layout, self.new), alpha=255 * strength
        )
        darkness = self._target.window.carry(darkness, self._window, smooth=True) * free
        tint = cv2.merge([np.full(darkness.shape, level, np.uint8) for level in SHADOW_TINT])
        return Layer.cropped("Shadow", tint, darkness, self._window)

    def _hair_edge(self, hair: np.ndarray, painted: np.ndarray) -> Layer | None:
        """The strands that lay on the old clothes, lifted off them to lie on the new."""
        target, reach = self._target, STRANDS * self._target.metre
        meeting = grown(hair, 2) & self._removed
        if not meeting.any():
            return None
        area = area_around(meeting, 3 * reach)
        grid = target.window.part(area)
        full = self._window.area_under(grid)
        on = self._window.part(full)
        pixels = target.photo.pixels[on.slices]
        colours, alpha = unmix(
            pixels, on, target.pixels[area], grid, hair[area], self._removed[area], reach
        )
        return Layer.cropped("Hair edge", colours, alpha * (painted[full] > 0), on)

    def _sealed(self, face: Face | None) -> np.ndarray:
        """At full size: what no soft edge may touch. That is the face, and the neighbours."""
        target, window = self._target, self._window
        own = target.others | (self.kept & (target.labels == Label.FACE))
        sealed = target.window.carry(own, window).astype(np.uint8)
        if face is not None and len(face.hull):
            cv2.fillConvexPoly(sealed, window.from_photo(face.hull).round().astype(np.int32), 1)
            return grown(sealed.view(bool), 1)
        return sealed.view(bool)
