"""Reading a map of labels, whether it was saved as indices or painted in their colours."""

from collections.abc import Sequence

import cv2
import numpy as np

from wearwhere.core.errors import InputError
from wearwhere.core.imaging.photo import to_depth
from wearwhere.core.imaging.read import opened_image, read_photo
from wearwhere.core.imaging.regions import opened, spread_nearest, touching

CLOSE = 36  # levels from a label's colour, allowing for JPEG and a colour picked by eye
WHITE = 240


def read_indices(
    source: object, name: str = "the label map", colours: Sequence[Sequence[int]] = ()
) -> np.ndarray:
    """(H, W) uint8, from palette indices, from grey levels, or from a painting in `colours`."""
    stored = source
    if not isinstance(source, np.ndarray):
        with opened_image(source, name) as (image, name, _):
            stored = np.asarray(image)
            # An editor may renumber a palette as it saves, and then only the colours are right.
            if image.mode == "P" and len(colours):
                shown = np.array([c for _, c in image.convert("RGB").getcolors(256) or ()])
                if _nearest(shown[None].astype(np.uint8), colours)[1].all():
                    stored = None
    if isinstance(stored, np.ndarray) and stored.ndim == 2:
        return _checked(stored, name)
    if not len(colours):
        raise InputError(f"{name}: a label map must be an indexed or grey image, one label a pixel")
    painting = read_photo(source, name).stored
    if painting[..., :3].max() < len(colours) and not np.ptp(painting[..., :3], axis=2).any():
        return _checked(painting[..., 0], name)
    return _from_painting(to_depth(painting, np.uint8), colours, name)


def _checked(index: np.ndarray, name: str) -> np.ndarray:
    if index.dtype.kind not in "iu" or index.size == 0 or index.min() < 0 or index.max() > 255:
        raise InputError(f"{name}: labels must be whole numbers between 0 and 255")
    return index.astype(np.uint8)


def _nearest(pixels: np.ndarray, colours: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's colour among `colours`, and whether it has one."""
    index, known = np.zeros(pixels.shape[:2], np.uint8), np.zeros(pixels.shape[:2], bool)
    for reach in (CLOSE, CLOSE // 3):  # the closer match has the last word
        for number, colour in enumerate(np.array(colours, float)):
            alike = cv2.inRange(pixels, colour - reach, colour + reach) > 0
            index[alike], known[alike] = number, True
    return index, known


def _from_painting(rgba: np.ndarray, colours: Sequence[Sequence[int]], name: str) -> np.ndarray:
    pixels = np.ascontiguousarray(rgba[..., :3])
    index, known = _nearest(pixels, colours)
    blank = rgba[..., 3] < 128 if rgba.shape[2] == 4 else np.zeros_like(known)
    frame = np.pad(
        np.zeros(np.maximum(np.subtract(known.shape, 2), 0), bool), 1, constant_values=True
    )
    white = pixels.min(axis=2) >= WHITE
    if frame.shape == white.shape and white[frame].mean() > 0.5:  # painted on a new, white canvas
        blank |= touching(white, frame)
    index[blank], known[blank] = 0, True
    if (~known).sum() > 0.6 * (~known | (index > 0)).sum():
        raise InputError(f"{name}: most of it is not painted in the colours of the labels")
    # A soft edge between two colours can pass through a third, but only in a thin line.
    thin = np.zeros_like(known)
    soft = cv2.dilate((~known).view(np.uint8), np.ones((5, 5))).view(bool)
    for number in np.flatnonzero(np.bincount(index[soft & known])):
        own = known & (index == number)
        thin |= own & soft & ~opened(own, 2)
    return spread_nearest(index, known & ~thin)
