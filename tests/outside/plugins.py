"""Plugins as a stranger would write them, outside the package."""

from dataclasses import replace

import numpy as np

from wearwhere.core import Edit, Kind, Operation, Parameter, hookimpl
from wearwhere.core.imaging import Layer, Window
from wearwhere.hooks.labels import GARMENTS, Label, Labels, among
from wearwhere.plugins.body import fitter

SHIFT = 40  # pixels


@hookimpl
def clothing_labels(context, photo, person):
    index = np.zeros(photo.window.shape, np.uint8)
    index[Window.over(person.box).slices] = context.settings["label"]
    return Labels(index, photo.window)


@hookimpl
def fit(photo, body, joints, labels, parts):
    fitted = fitter.fit(photo, body, joints, labels, parts)
    x, y = fitted.camera.centre
    return replace(fitted, camera=replace(fitted.camera, centre=(x + SHIFT, y)))


@hookimpl
def warp_layout(target):
    """Everything bare but a speck of collar."""
    index = target.labels.copy()
    rows, columns = np.nonzero(among(index, GARMENTS))
    index[rows[200:], columns[200:]] = np.where(columns[200:] < 256, Label.SKIN, Label.HANDS)
    return Labels(index, target.window)


@hookimpl
def face():
    return None


@hookimpl
def operations():
    def invert(context, photo, amount):
        alpha = np.full(photo.window.shape, round(255 * amount), np.uint8)
        return Edit(
            photo, [Layer.cropped('In <verse> & "more"', ~photo.pixels, alpha, photo.window)]
        )

    parameters = (
        Parameter("photo", Kind.EDITED_PHOTO, "the photo"),
        Parameter("amount", Kind.NUMBER, "up to 100%", default=1),
    )
    return [Operation("invert", "Make a negative.", invert, parameters)]
