"""The `complete_labels` hook, with a network that has seen how outfits go on."""

from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import area_around, area_grid
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import BARE, Label, Labels, among
from wearwhere.plugins.appearance_transfer.beneath_inputs import KINDS, Upright, to_grid
from wearwhere.plugins.appearance_transfer.image_network import run_padded
from wearwhere.plugins.appearance_transfer.pattern import Pattern

WEIGHTS = Path(__file__).parent / "weights" / "beneath.onnx"
STRIDE = 16  # the network halves its input four times


@hookimpl
def complete_labels(context: Context, figure: Figure, hidden: np.ndarray) -> Labels:
    skeleton = Pattern.of(context, figure).skeleton
    scores = run_padded(WEIGHTS, Upright.of(skeleton, hidden).inputs(), STRIDE, "edge")
    # A garment that shows nowhere has no cloth to be painted with.
    shows = np.bincount(figure.labels[~hidden], minlength=len(Label))[KINDS] > 0
    possible = np.flatnonzero(shows | among(KINDS, BARE | {Label.BACKGROUND}))
    area, index = area_around(hidden), figure.labels.copy()
    points = cv2.transform(area_grid(area), cv2.invertAffineTransform(to_grid(skeleton)))
    chances = [
        cv2.remap(plane, points, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[hidden[area]]
        for plane in scores[possible]
    ]
    index[area][hidden[area]] = KINDS[possible].take(np.argmax(chances, axis=0))
    return Labels(index, figure.window)
