"""Synthesis: making the new pixels. One chosen plugin answers each hook.

`moved` is the set of labels that the target takes from the source.
"""

import inspect

import cv2
import numpy as np

from wearwhere.core import Context, hookspec
from wearwhere.core.imaging import Photo, Window, own_colours, steepened
from wearwhere.hooks.bodies import Surface
from wearwhere.hooks.figures import Correspondence, Figure, Painting, Warp
from wearwhere.hooks.labels import IndexMap, Label, Labels
from wearwhere.hooks.people import Head
from wearwhere.hooks.renderings import Rendering, Setting

FRINGE = 0.006  # metres from an edge at which each side has its own colour
WORTH_DOUBLING = 1.4  # times
LARGEST_DOUBLED = 400_000  # pixels: more has detail to spare, and would only cost time


@hookspec
def complete_colours(
    context: Context, surface: Surface, colours: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """Completing hidden colours.

    Return `colours` (V, 3), float RGB from 0 to 255, with the vertices outside `known` (V,) filled.
    """


@hookspec
def part_feet(context: Context, figure: Figure, sections: np.ndarray) -> IndexMap:
    """Telling the two shoes apart.

    `sections` (H, W) holds the `Section` that the fitted body suggests for each pixel. Return it
    with each pixel of the feet given to its own foot, or to 0 if it is best left behind.
    """


@hookspec
def complete_labels(context: Context, figure: Figure, hidden: np.ndarray) -> Labels:
    """Seeing what is hidden.

    Return the figure's labels, with the mask `hidden` (H, W) showing what the trunk wears there,
    or background. It marks the head, hair, arms and bag, and whatever stands in front.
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
def lay_pixels(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    body_colours: np.ndarray,
    window: Window,
    seed: int,
    whole: bool,
) -> Painting:
    """Moving the real pixels.

    As `synthesise`, but with no network: every way of synthesising or rendering starts from this.
    Unless it is wanted `whole`, the caller will paint what is marked as invented.
    """


def laid(context: Context, *inputs: object, whole: bool = True) -> Painting:
    """The answer to `lay_pixels`, for its inputs in order."""
    names = list(inspect.signature(lay_pixels).parameters)[1:]
    painting: Painting = context.call(
        "lay_pixels", **dict(zip(names, (*inputs, whole), strict=True))
    )
    return painting


@hookspec
def render_person(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    window: Window,
    seed: int,
) -> Rendering:
    """Rendering the person.

    Paint all of `source` into `layout` on `window`, with a blend mask. `target` is their own body
    in the new pose, with no labels yet.
    """


@hookspec
def refine_face(
    context: Context,
    photo: Photo,
    head: Head,
    rendered: np.ndarray,
    real: np.ndarray,
    face: np.ndarray,
    zoom: float,
) -> np.ndarray:
    """Refining the face.

    Return `rendered` (H, W, 3) uint8 RGB, improved. `real` is the `head` in `photo`, aligned with
    it and enlarged `zoom` times, and the mask `face` (H, W) is where both show the face.
    """


@hookspec
def matte(context: Context, photo: Photo, labels: Labels, window: Window) -> np.ndarray:
    """Finding the edges.

    Return the alpha (H, W) uint8, on `window`, of the people whom `labels` roughly outlines.
    """


def unfringed(pixels: np.ndarray, alpha: np.ndarray, metre: float) -> np.ndarray:
    """Matted `pixels`, at `metre` to a metre, with no old background in their soft edges."""
    return own_colours(pixels, alpha, max(FRINGE * metre, 2))


@hookspec
def enlarge(context: Context, pixels: np.ndarray) -> np.ndarray:
    """Enlarging a small photo.

    Return `pixels` (H, W, 3) uint8 RGB at twice their height and width.
    """


def doubled_toward(context: Context, cut_out: Rendering, zoom: float) -> Rendering:
    """On a finer grid, by `enlarge`, if it is small and will be shown `zoom` times as large."""
    while zoom > WORTH_DOUBLING and cut_out.alpha.size < LARGEST_DOUBLED:
        alpha = cv2.resize(cut_out.alpha, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        pixels = context.call("enlarge", pixels=cut_out.pixels)
        cut_out, zoom = Rendering(pixels, steepened(alpha, 2), cut_out.window.resized(2)), zoom / 2
    return cut_out


@hookspec
def harmonise_person(
    context: Context, source: Figure, person: Rendering, setting: Setting, amount: float, seed: int
) -> Rendering:
    """Matching the scene's light.

    Give `person`, who was cut from `source`, the colour, exposure, blur and grain of the setting.
    `amount` runs from 0, where this is not called, to 1.
    """


@hookspec
def shadow(context: Context, person: Rendering, setting: Setting) -> Rendering:
    """Casting the shadow.

    Return what goes between the photo and `person`, on any full-size window inside the photo.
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
