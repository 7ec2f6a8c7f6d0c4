"""A person whose head is above the top of the photo, as in a shop's pictures."""

import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Photo, grown
from wearwhere.hooks.labels import ALL_SKIN, GARMENTS, among
from wearwhere.hooks.people import Head, Person
from wearwhere.plugins.perception.network import parse
from wearwhere.plugins.perception.prompt import crop_around

SHOULDERS = 2.9  # clothed, in widths of the face
LEAST_SKIN = 0.002  # of the mask: clothes laid flat show none
LEAST_CERTAINTY = 0.9


def find_headless(context: Context, photo: Photo) -> list[Person]:
    """Suppose a head over the photo's middle, and see whether a dressed body is under it."""
    width, height = photo.box[2:]
    size = min(width / 6, height / 6)
    person = Person(photo.box, Head(width / 2, -0.4 * size, size), score=0.5)
    crop = crop_around((0, -size, width, height + size))
    chances = parse(context, photo, crop, person, None)
    window = chances.window
    inside = photo.inside(window)
    mask = (chances.person > 0.5) & inside
    labels = (chances.labels.argmax(axis=2) + 1) * mask
    top = int(inside.any(axis=1).argmax())
    if not mask[top : top + 6].any() or chances.person[mask].mean() < LEAST_CERTAINTY:
        return []
    skin = among(labels, ALL_SKIN) & (chances.labels.max(axis=2) > 0.7)
    if (
        grown(skin, -1).sum() < LEAST_SKIN * mask.sum()
        or among(labels, GARMENTS).sum() < 0.3 * mask.sum()
    ):
        return []

    # The shoulders are where the body first comes near its greatest width.
    widths = mask[top : top + max(int(mask.any(axis=1).sum() * 0.4), 1)].sum(axis=1)
    row = top + int((widths > 0.75 * widths.max()).argmax())
    x, y = window.to_photo(np.array([np.flatnonzero(mask[row]).mean(), row])).tolist()
    size = float(widths.max()) / window.scale / SHOULDERS
    head = Head(x, y - 1.15 * size, size)
    return [Person(window.box_of(mask), head, score=0.5)]
