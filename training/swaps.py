"""Two people swap clothes, are analysed afresh, and swap back. Their own photos are the answers.

So the way back has a real change of pose and build, and the faults that the pipeline really makes.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from training.exercises import lay_out
from wearwhere.core import Context
from wearwhere.core.imaging import Photo, read_photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.staging import as_source, as_target
from wearwhere.plugins.appearance_transfer.selection import select
from wearwhere.plugins.appearance_transfer.transfer import transfer
from wearwhere.plugins.appearance_transfer.trinkets import without_ankles


class WayBack(NamedTuple):
    """On `target`'s grid: the stacked `layout`, and the model-labelled `truth`."""

    source: Figure
    target: Figure
    warp: Warp
    layout: np.ndarray
    truth: np.ndarray


def swapped_back(context: Context, first: Path, second: Path) -> list[WayBack]:
    photos = read_photo(first), read_photo(second)
    there = transfer(
        context, photos[1], photos[0], ("outfit",), "source", 0.5, True, stance="target"
    )
    swapped = [
        choose(context, Photo(edit.image), None) for edit in (there, there.companions["reverse"])
    ]
    ways = []
    for photo, wearer, giver in zip(photos, swapped, swapped[::-1], strict=True):
        figures = as_source(giver, giver.photo), as_target(wearer)
        source, target = select(context, ("outfit",), *figures, (False, False))[2:]
        target = without_ankles(target)
        _, warp, layout = lay_out(context, source, target)
        truth = choose(context, photo, None).labels.on(target.window)
        ways.append(WayBack(source, target, warp, layout.index, truth))
    return ways
