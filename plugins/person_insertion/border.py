"""A print's white border, or a film still's black bars: nobody stands in those."""

import numpy as np

from wearwhere.core.imaging import Photo, Window

SIZE = 600
PLAIN, STEP = 6, 14  # levels: the most that a border varies, and the least that a picture differs
MOSTLY = 0.7


def picture_in(photo: Photo) -> Window:
    """The part of the photo inside its borders, at full size. They come in opposite pairs."""
    pixels, grid = photo.reduced(min(SIZE / max(photo.box), 1))
    start, end = [0, 0], list(photo.box[2:])
    for axis, lines in enumerate((pixels.transpose(1, 0, 2), pixels)):
        first, last = _border(lines), _border(lines[::-1])
        if first and last:
            start[axis], end[axis] = (
                round(first / grid.scale),
                round((len(lines) - last) / grid.scale),
            )
    return Window.over((start[0], start[1], end[0] - start[0], end[1] - start[1]))


def _border(lines: np.ndarray) -> int:
    """How many of `lines` (N, length, 3) are one plain colour before a straight edge; else 0."""
    unlike = np.abs(lines[: len(lines) // 3].astype(np.int16) - lines[0, 0]).max(axis=2)
    depth = int(np.argmax(unlike.mean(axis=1) > PLAIN / 2)) if len(unlike) else 0
    edge = unlike[min(depth + 2, len(unlike) - 1)] if depth else np.zeros(1)
    return depth + 1 if (edge > STEP).mean() > MOSTLY else 0
