"""Cutting the painted clothes and the filled background into layers over the target."""

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Layer, Window, grown, softened, spread_nearest
from wearwhere.hooks.figures import Figure, Painting
from wearwhere.hooks.labels import Label, among
from wearwhere.hooks.people import Face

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
HALO = 3  # working pixels around an old garment that may still hold its colour


def cut_layers(
    context: Context,
    target: Figure,
    layout: np.ndarray,
    moved: frozenset[Label],
    painting: Painting,
    face: Face | None,
) -> list[Layer]:
    """`face` is an outline inside which the target's face must keep every pixel."""
    grid, window, old = target.window, painting.window, target.labels
    kept = (layout == old) & (old > 0) & ~among(old, moved)
    new = (layout > 0) & ~kept
    free = ~_sealed(target, kept, face, window)

    def alpha_of(mask: np.ndarray, sigma: float) -> np.ndarray:
        soft = grid.carry(softened(mask, sigma), window, smooth=True, extend=True)
        steep = max(0.9 / grid.scale**0.7, 1)  # edges a pixel or two wide, at any size
        return cv2.convertScaleAbs(cv2.max((soft - 0.5) * steep + 0.5, 0), alpha=255) * free

    layers = []
    hole = grown((old > 0) & ~kept, HALO) & ~kept & ~target.others & ~grown(new, -2)
    if hole.any():
        people = (old > 0) | target.others
        fill: Painting = context.call(
            "fill_background",
            photo=target.photo,
            grid=grid,
            hole=hole,
            people=people,
            window=window,
            seed=context.seed,
        )
        alpha = alpha_of(hole & ~(new & grown(kept, 2)), 0.8)
        clear = _transparent_behind(target, people, window)
        layers.append(Layer.cropped("Background", fill.pixels, alpha * ~clear, window))
        layers.append(Layer.cropped("Erased", fill.pixels, alpha * clear, window, erases=True))

    # Layers share one painting, so hard borders between them show no seam.
    alpha = alpha_of(new | (grown(new, 1) & kept), 0.8)
    owner = grid.carry(spread_nearest(LAYER_OF_LABEL.take(layout), new), window, extend=True)
    present = np.bincount(LAYER_OF_LABEL.take(layout[new]), minlength=len(LAYERS) + 1)
    for number, name in enumerate(LAYERS, 1):
        if present[number]:
            layers.append(Layer.cropped(name, painting.pixels, alpha * (owner == number), window))
    return [layer for layer in layers if layer]


def _sealed(target: Figure, kept: np.ndarray, face: Face | None, window: Window) -> np.ndarray:
    """On `window`: what no soft edge may touch. That is the face, and the neighbours."""
    sealed = target.window.carry(target.others | (kept & (target.labels == Label.FACE)), window)
    sealed = sealed.astype(np.uint8)
    if face is not None and len(face.hull):
        cv2.fillConvexPoly(sealed, window.from_photo(face.hull).round().astype(np.int32), 1)
        sealed = cv2.dilate(sealed, np.ones((3, 3)))
    return sealed.view(bool)


def _transparent_behind(target: Figure, people: np.ndarray, window: Window) -> np.ndarray:
    """On `window`: where the nearest background is transparent, and nothing needs filling."""
    stored = target.photo.stored
    if stored.shape[2] == 3:
        return np.zeros(window.shape, bool)
    clear = window.carry(stored[window.slices][..., 3] == 0, target.window, extend=True)
    return target.window.carry(spread_nearest(clear, ~grown(people, HALO)), window, extend=True)
