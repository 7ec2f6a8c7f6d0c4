"""Synthesis: making the new pixels. One chosen plugin answers each hook.

`moved` is the set of labels that the target takes from the source.
"""

import numpy as np

from wearwhere.core import Context, hookspec
from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.bodies import Surface
from wearwhere.hooks.figures import Correspondence, Figure, Painting, Warp
from wearwhere.hooks.labels import Label, Labels


@hookspec
def complete_colours(
    context: Context, surface: Surface, colours: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """Completing hidden colours.

    Return `colours` (V, 3), float RGB from 0 to 255, with the vertices outside `known` (V,) filled.
    """


@hookspec
def warp_garments(
    context: Context,
    source: Figure,
    target: Figure,
    correspondence: Correspondence,
    moved: frozenset[Label],
) -> Warp:
    """Warping the clothes."""


@hookspec
def warp_layout(
    context: Context, source: Figure, target: Figure, warp: Warp, moved: frozenset[Label], cut: str
) -> Labels:
    """Laying out the clothes.

    Return the target's labels once dressed. `cut` is "source" or "target": whose outlines the
    garments have. A pixel keeps its colour where it keeps its label and that is not in `moved`.
    """


@hookspec
def synthesise(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    body_colours: np.ndarray,
    window: Window,
    seed: int,
) -> Painting:
    """Painting the clothes.

    Paint `layout` on `window`, and two working pixels past its edge: the caller cuts the outline.
    `body_colours` (H, W, 3) uint8, on the working grid, is the barycentric transfer, completed.
    """


@hookspec
def fill_background(
    context: Context,
    photo: Photo,
    grid: Window,
    hole: np.ndarray,
    people: np.ndarray,
    window: Window,
    seed: int,
) -> Painting:
    """Filling the background.

    Paint on `window` what lies behind `hole`, taking nothing from `people`. Both are on `grid`.
    """


@hookspec
def harmonise(
    context: Context,
    source: Figure,
    target: Figure,
    painting: Painting,
    cloth: np.ndarray,
    amount: float,
    seed: int,
) -> Painting:
    """Matching the light.

    Give the pixels of `cloth`, a mask on the working grid, the look of the target's photo.
    `amount` runs from 0, where this is not called, to 1.
    """
