"""Cutting the painted clothes and the filled background into layers over the target."""

from functools import cached_property

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Area,
    Layer,
    Window,
    area_around,
    crisp_alpha,
    distance_to,
    grown,
    opened,
    softened,
    spread_into,
    steepened,
    without_specks,
)
from wearwhere.hooks.backdrop import background_layers
from wearwhere.hooks.figures import Figure, Painting
from wearwhere.hooks.heads import WORN_ON_HEAD
from wearwhere.hooks.labels import ALL_SKIN, BARE, Label, Labels, among
from wearwhere.hooks.people import Face
from wearwhere.hooks.synthesis import unfringed
from wearwhere.plugins.appearance_transfer.cloth import OVERHANG
from wearwhere.plugins.appearance_transfer.leftovers import leftovers
from wearwhere.plugins.appearance_transfer.shading import contact_shadows
from wearwhere.plugins.appearance_transfer.skin import SEAM
from wearwhere.plugins.appearance_transfer.spill import REACH, despilled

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
TUCK, STRANDS = 3, 6  # working pixels that a kept thing's real edge may lie in or past its label
CHIN = 1.3  # working pixels
SPECK = 0.02  # metres
SOFTENED = 2.0  # matting and warping blur an edge about as enlarging this many times would


class Cutter:
    """Knows what a layout changes, and makes the layers that do it.

    Inside `face` the target must keep every pixel.
    """

    def __init__(
        self,
        target: Figure,
        layout: np.ndarray,
        moved: frozenset[Label],
        window: Window,
        face: Face | None,
    ) -> None:
        self._target, self._layout, self._window, self._face = target, layout, window, face
        self.kept = target.kept_in(layout, moved)
        # A speck or hairline on its own would only be a faint stain on the background.
        new = opened(layout > 0, 1) & ~self.kept
        self._removed = (target.labels > 0) & ~self.kept
        self._taken_off = among(target.labels, moved) & ~self.kept
        self._covered = self._removed & ~self._taken_off
        self.new = without_specks(new, (SPECK * target.metre) ** 2) | (new & self._removed)

    @cached_property
    def _gone(self) -> np.ndarray:
        return self._removed | leftovers(self._target, self.kept, self._taken_off)

    @cached_property
    def people(self) -> np.ndarray:
        return (self._target.labels > 0) | self._target.others | self._gone

    @cached_property
    def hole(self) -> np.ndarray:
        stays = (self.kept | self._target.others) & ~self._rims
        return grown(self._gone, HALO) & ~stays & ~grown(self.new, -OVERHANG - 1)

    @cached_property
    def _rims(self) -> np.ndarray:
        """Around where a kept thing or a neighbour met the old clothes, but for seams of skin."""
        kept, skin = self.kept, among(self._layout, ALL_SKIN)
        seams = grown(self.new & skin, TUCK + 1) & grown(kept & skin, STRANDS)
        front = without_specks(kept | self._target.others, (1.5 * SPECK * self._target.metre) ** 2)
        beside = grown(front, STRANDS) & grown(self._taken_off, TUCK)
        return beside & ~seams & ~grown(self._covered, 2)

    def backdrop(self, fill: Painting) -> list[Layer]:
        grid = self._target.window
        hole = self.hole & ~(self.new & grown(self.kept & ~self._rims, 2))
        alpha = self._guarded(crisp_alpha(hole, grid, self._window))
        return background_layers(self._target.photo, fill, alpha, self.people, grid)

    def cut(self, painting: Painting) -> list[Layer]:
        """The painting as a layer for each kind of thing, from the bottom up."""
        grid, window, new, kept = self._target.window, self._window, self.new, self.kept
        bare = among(self._layout, BARE)
        tucked = grown(new & bare, SEAM * self._target.metre + 2) & bare & kept
        tucked |= grown(new & self._taken_off, TUCK) & self._rims & (kept | self._target.others)
        alpha = steepened(painting.outline(new, grid), SOFTENED)
        alpha *= grid.carry(grown(new, OVERHANG), window, extend=True)
        under = crisp_alpha(tucked | (grown(tucked, 3) & new), grid, window)
        alpha = self._guarded(cv2.max(alpha, under))
        # The layers share one painting, so hard borders between them show no seam.
        kinds = LAYER_OF_LABEL.take(self._layout)
        owner = grid.carry(
            spread_into(kinds, new, grown(new | tucked, 2 * OVERHANG)), window, extend=True
        )
        present = np.bincount(kinds[new], minlength=len(LAYERS) + 1)
        layers = (
            Layer.cropped(name, painting.pixels, alpha * (owner == number), window)
            for number, name in enumerate(LAYERS, 1)
            if present[number]
        )
        return [layer for layer in layers if layer]

    def _guarded(self, alpha: np.ndarray) -> np.ndarray:
        """`alpha` where it is free. The face ends in steps that a dark collar would show."""
        alpha, (area, eased) = alpha * self._free, self._chin
        alpha[area] = alpha[area] * eased
        return alpha

    @cached_property
    def _chin(self) -> tuple[Area, np.ndarray]:
        """At full size: the area of the face, and from 0 to 1 how far each pixel is clear of it."""
        grid, window = self._target.window, self._window
        face = self.kept & (self._target.labels == Label.FACE)
        if not face.any():
            return np.s_[:0, :0], np.ones(1)
        area = window.area_under(grid.part(area_around(face, 2 * STRANDS)))
        near = softened(~self._free[area], CHIN * max(window.scale / grid.scale, 1))
        return area, np.interp(near, (0.25, 0.55), (1, 0))

    def shadow(self, strength: float, real: np.ndarray) -> Layer | None:
        """`strength` runs from 0 to 1. The mask `real` came with its own shadows."""
        if not strength:
            return None
        target, window = self._target, self._window
        darkness = contact_shadows(target, self._layout, self.new, real)
        darkness = cv2.convertScaleAbs(darkness, alpha=255 * strength)
        darkness = target.window.carry(darkness, window, smooth=True) * self._free
        if target.photo.stored.shape[2] == 4:  # no shadow falls on thin air
            solid = target.photo.stored[window.slices][..., 3] > 0
            solid &= ~target.window.carry(self.hole, window)
            darkness *= solid | target.window.carry(grown(self.new, -1), window)
        tint = cv2.merge([np.full(darkness.shape, level, np.uint8) for level in SHADOW_TINT])
        return Layer.cropped("Shadow", tint, darkness, window)

    def edges_in_front(self, context: Context) -> Layer | None:
        """Hair, hands, bags and neighbours, lifted off the old clothes to lie on the new."""
        target = self._target
        if not self._rims.any():
            return None
        around = area_around(self._rims, STRANDS + REACH * target.metre)
        area = self._window.area_under(target.window.part(around))
        window = self._window.part(area)
        index = np.where(target.others, np.uint8(Label.TOP), target.labels * ~self._taken_off)
        labels = Labels(index, target.window)
        alpha = context.call("matte", photo=target.photo, labels=labels, window=window)
        colours = unfringed(target.photo.pixels[window.slices], alpha, target.fit.pixels_per_metre)
        # The edge of a neck that is now covered would be a line across the collar.
        rims, stays = grown(self._rims, 1), (self.kept | target.others)[around]
        rims[around] &= distance_to(stays) < distance_to(self._covered[around]) - 1
        # The layers below have rounded corners, which would show as a row of dots.
        rims[around] |= grown(self._rims[around], 2) & stays
        shows = crisp_alpha(rims, target.window, window)
        if self.kept[target.labels == Label.HAIR].any():
            colours, changed = despilled(colours, window, target, self._taken_off)
            shows = cv2.max(shows, changed * crisp_alpha(self.kept, target.window, window))
        alpha = cv2.multiply(alpha, shows * self._free[area], scale=1 / 255)
        return Layer.cropped("Edges in front", colours, alpha, window)

    @cached_property
    def _free(self) -> np.ndarray:
        """At full size: all but the face and the neighbours, which no soft edge may touch."""
        target, window, face = self._target, self._window, self._face
        own = target.others & (grown(target.others, -2) | ~self._rims)
        strands = grown(self.new & among(self._layout, WORN_ON_HEAD), OVERHANG)
        own |= self.kept & (target.labels == Label.FACE) & ~strands
        sealed = target.window.carry(own, window).astype(np.uint8)
        if face is not None and len(face.hull):
            cv2.fillConvexPoly(sealed, window.from_photo(face.hull).round().astype(np.int32), 1)
            return ~grown(sealed.view(bool), 1)  # however its outline is rounded
        return sealed == 0
