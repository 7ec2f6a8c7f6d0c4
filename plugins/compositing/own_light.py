"""The `harmonise_person` hook without learning: the colours stay, unless the scene has none."""

import numpy as np

from wearwhere.core import hookimpl
from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.renderings import Rendering, Setting
from wearwhere.plugins.compositing.monochrome import toned_like
from wearwhere.plugins.compositing.texture import lacking, texture_around, with_texture

CLEARLY = 1.1  # times: heads are compared with heads, so a small difference is the camera's


@hookimpl
def harmonise_person(person: Rendering, setting: Setting, amount: float, seed: int) -> Rendering:
    pixels, alpha = toned_like(person.pixels, setting.photo, amount), person.alpha
    own = Photo(pixels)
    has = texture_around(
        own, person.window.from_photo(setting.head.centre), alpha > 250, own.window
    )
    if setting.nearest:
        people = setting.people
        wanted = texture_around(
            setting.photo, setting.nearest.centre, people.index > 0, people.window
        )
    else:
        wanted = texture_around(
            setting.photo,
            setting.head.centre,
            np.ones((1, 1), bool),
            Window(setting.photo.box, 1, 1),
        )
        wanted = wanted and has and wanted._replace(blur=has.blur)  # scenery may be out of focus
    if has and wanted:
        added = lacking(has, wanted, CLEARLY, setting.metre, amount)
        pixels, alpha = (with_texture(each, added, seed) for each in (pixels, alpha))
    return Rendering(pixels, alpha, person.window)
