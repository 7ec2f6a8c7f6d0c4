"""The `part_feet` hook, with a network that tells apart two shoes that touch."""

from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Window, spread_nearest, touching, without_specks
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import IndexMap, Label, among
from wearwhere.plugins.appearance_transfer.bones import FEET, SHINS, Skeleton
from wearwhere.plugins.appearance_transfer.image_network import run_padded
from wearwhere.plugins.appearance_transfer.shoe_rules import parted

WEIGHTS = Path(__file__).parent / "weights" / "shoes.onnx"
PIXELS_PER_METRE, SHAPE, UNDERFOOT = 205, (80, 80), 5  # the last two in its pixels
CHANNELS, STRIDE = 5, 16
ON_LEGS = (Label.SHOES, Label.LEGS, Label.BOTTOM, Label.SKIRT, Label.DRESS)
SMALLEST = 0.035  # metres a side


@hookimpl
def part_feet(figure: Figure, sections: np.ndarray) -> IndexMap:
    return parted(figure, sections, _split)


def window_on(feet: np.ndarray, grid: Window, metre: float) -> Window:
    """What the network sees of the mask `feet`, on `grid`, with `metre` photo pixels to a metre."""
    x, y, width, height = grid.box_of(feet)
    rows, columns, pixel = *SHAPE, metre / PIXELS_PER_METRE
    left, top = x + (width - columns * pixel) / 2, y + height - (rows - UNDERFOOT) * pixel
    return Window((left, top, columns * pixel, rows * pixel), columns, rows)


def describe(pixels: np.ndarray, legs: np.ndarray, shoes: np.ndarray) -> np.ndarray:
    """(H, W, CHANNELS) uint8. Colours are logs about the shoes' own, so black ones have detail."""
    logs = cv2.log(pixels + np.float32(12))
    colours = 128 + 60 * (logs - np.array(cv2.mean(logs, shoes.view(np.uint8))[:3], np.float32))
    planes = colours.clip(0, 255) * legs[..., None], 255 * legs, 255 * shoes
    return np.dstack(planes).astype(np.uint8)


def _split(sections: np.ndarray, feet: np.ndarray, skeleton: Skeleton) -> None:
    figure, grid = skeleton.figure, skeleton.figure.window
    window = window_on(feet, grid, figure.fit.pixels_per_metre)
    labels = grid.carry(figure.labels, window)
    inputs = describe(figure.photo.view(window), among(labels, ON_LEGS), labels == Label.SHOES)
    (scores,) = run_padded(WEIGHTS, inputs, STRIDE, "constant")
    first = window.carry(scores, grid, smooth=True, extend=True) > 0
    seen = window.carry(np.ones(SHAPE, bool), grid)
    # Each shoe is on the leg that it was drawn with, as far as the fit knows the legs.
    left, right = (among(sections, own) & seen for own in zip(FEET, SHINS, strict=True))
    agreed = np.count_nonzero(left & first | right & ~first)
    on_left = first == (2 * agreed > np.count_nonzero(left | right))
    own = touching(among(sections, FEET), seen)  # a boot may be taller than what is seen
    least = (SMALLEST * figure.metre) ** 2
    sure = np.logical_or(*(without_specks(own & seen & x, least) for x in (on_left, ~on_left)))
    if sure.any():
        sections[own] = np.where(spread_nearest(on_left, sure)[own], *FEET)
