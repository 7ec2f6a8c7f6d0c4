"""`labels`: one person's label map in its colours, to paint on."""

import cv2
import numpy as np

from wearwhere.core import Context, Edit, Pick
from wearwhere.core.imaging import Layer, Photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.plugins.perception.analyze import full_size_maps


def label_map(context: Context, photo: Photo, who: Pick | None) -> Edit:
    subject = choose(context, photo, who)
    index = full_size_maps(photo, [subject])[1]
    table = np.zeros((1, 256, 4), np.uint8)
    table[0, 1 : len(LABEL_COLOURS)] = np.insert(LABEL_COLOURS[1:], 3, 255, axis=1)
    layer = Layer("Labels", cv2.LUT(cv2.merge([index] * 4), table), (0, 0), guide=True)
    return Edit(
        Photo(np.zeros_like(photo.pixels)),
        [layer],
        {"person": subject.summary()},
        [f"Person: {subject}"],
    )
