"""The second paper's DPBS and DPIS, on our parser's 24 parts where the paper has DensePose's."""

from functools import partial

import numpy as np

from wearwhere.core import Context, InputError, hookimpl
from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.choice import choose
from wearwhere.hooks.metrics import Metric

SIZE = 512


@hookimpl
def metrics(context: Context) -> list[Metric]:
    return [
        Metric(
            name,
            f"IoU of the main person's {what}, on our part maps.",
            partial(overlap, context, by_part),
        )
        for name, what, by_part in (("dpbs", "body", False), ("dpis", "parts, averaged", True))
    ]


def overlap(context: Context, by_part: bool, reference: np.ndarray, result: np.ndarray) -> float:
    first, second = (_parts(context.fresh(), Photo(image)) for image in (reference, result))
    if not by_part:
        first, second = first.clip(0, 1), second.clip(0, 1)
    present = [part for part in np.union1d(first, second) if part]
    ious = [
        ((first == p) & (second == p)).sum() / ((first == p) | (second == p)).sum() for p in present
    ]
    return float(np.mean(ious)) if ious else 1.0


def _parts(context: Context, photo: Photo) -> np.ndarray:
    grid = Window.over(photo.box, SIZE)
    try:
        return choose(context, photo, None).parts.on(grid)
    except InputError:  # nobody is there
        return np.zeros(grid.shape, np.uint8)
