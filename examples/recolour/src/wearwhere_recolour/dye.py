"""Dyeing: the new colour, at each pixel's own lightness."""

import cv2
import numpy as np

from wearwhere.core import Context, Edit, InputError, Pick
from wearwhere.core.imaging import Layer, Photo, Window, intersect_boxes
from wearwhere.hooks.choice import choose
from wearwhere.hooks.labels import PUBLIC_LABEL, Label, Labels, among


def recolour(
    context: Context,
    photo: Photo,
    garments: tuple[str, ...],
    hue: float,
    saturation: float,
    who: Pick | None,
    labels: np.ndarray | None,
) -> Edit:
    worn = choose(context, photo, who, labels).labels
    cloth = among(PUBLIC_LABEL[worn.index], [Label[name.upper()] for name in garments])
    if not cloth.any():
        raise InputError(f"{photo.name}: this person wears no {' or '.join(garments)}")
    window = Window.over(intersect_boxes(worn.window.box, photo.box))
    alpha = context.call(
        "matte", photo=photo, labels=Labels(worn.index * cloth, worn.window), window=window
    )
    colours = cv2.cvtColor(photo.view(window) / np.float32(255), cv2.COLOR_RGB2HLS)
    colours[..., 0], colours[..., 2] = hue % 360, saturation
    dyed = cv2.convertScaleAbs(cv2.cvtColor(colours, cv2.COLOR_HLS2RGB), alpha=255)
    layer = Layer.cropped("Dyed", dyed, alpha, window)
    return Edit(photo, [layer] if layer else [], {"garments": list(garments)})
