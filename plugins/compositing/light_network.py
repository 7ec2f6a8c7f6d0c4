"""The `harmonise_person` hook: a small network reads both photos' light, and gives a transform."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl, onnx_session
from wearwhere.core.imaging import Photo, Window, grown
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.renderings import Rendering, Setting
from wearwhere.plugins.compositing import own_light
from wearwhere.plugins.compositing.complexion import with_skin_like
from wearwhere.plugins.compositing.face_light import (
    exposure,
    faces_lit,
    lift_between,
    lifted,
    slanted,
    usual,
)
from wearwhere.plugins.compositing.light_cues import SAMPLES, cues, curved, saturated
from wearwhere.plugins.compositing.whites import cast_between, headroom

WEIGHTS = Path(__file__).parent / "weights" / "light.onnx"
BLACK_SHARE, MOST_BLACK = 0.8, 0.16
MOST_ON_CLOTHES, MOST_ON_SKIN = 0.35, 0.25  # log gains
SIZE = 400  # pixels along a photo's longer side


@hookimpl
def harmonise_person(
    context: Context, source: Figure, person: Rendering, setting: Setting, amount: float, seed: int
) -> Rendering:
    own, around, own_skin = _colours(source.photo, Labels(source.labels, source.window))
    people, scenery, their_skin = _colours(setting.photo, setting.people)
    found = [own, around, scenery if len(scenery) else people, people, own_skin, their_skin]
    sampled = (
        np.array(
            [
                c[np.linspace(0, len(c) - 1, 4 * SAMPLES).astype(int)]
                if len(c)
                else np.zeros((4 * SAMPLES, 3))
                for c in found
            ]
        )
        / 255
    )
    given = np.array([len(colours) > 0 for colours in found])
    # Four draws of the size that it was trained on, to steady its answer.
    draws = sampled.reshape(len(found), SAMPLES, 4, 3).transpose(2, 0, 1, 3)
    inputs = cues(draws[:, :4], draws[:, 4:], np.tile(given, (4, 1)))
    transform = onnx_session(WEIGHTS).run(None, {"cues": inputs})[0].mean(axis=0)
    if given[3]:
        transform[5] += _to_the_same_black(curved(sampled[0], transform), sampled[3])
    transform *= amount

    curve = curved(np.linspace(0, 1, 256)[:, None], transform)
    whites = 255 * curved(sampled[0], transform).clip(0, 1), 255 * sampled[3], 255 * sampled[2]
    if given[3]:
        curve *= np.exp(amount * cast_between(*whites))
    lift = 0.0
    ours = faces_lit(source.photo, Labels(source.labels, source.window))[:1]
    theirs = faces_lit(setting.photo, setting.people, setting.head.centre)
    if ours and theirs:
        lit = np.interp(ours[0].lit, np.linspace(0, 1, 256), curve.mean(axis=1)).clip(0.01)
        has, wanted = context.together(
            lambda: exposure(context, source.photo, [ours[0]._replace(lit=float(lit))]),
            lambda: exposure(context, setting.photo, theirs),
        )
        lift = amount * lift_between(has, wanted)
        on_clothes = min(lift, MOST_ON_CLOTHES, amount * headroom(*whites))
        curve = lifted(curve.clip(0), on_clothes)
        # What is left is most often the shade of a hat or of hair, which the clothes are not in.
        lift = min(lift + np.log(lit / lifted(lit, on_clothes)), MOST_ON_SKIN)
        slant = amount * (usual(theirs).slant - ours[0].slant)
        person = replace(person, pixels=slanted(person, slant, setting.metre))
    pixels = cv2.LUT(person.pixels, (255 * curve).round().clip(0, 255).astype(np.uint8)[None])
    person = replace(person, pixels=cv2.transform(pixels, saturated(np.eye(3), transform).T))
    if theirs and setting.own:
        person = with_skin_like(person, setting.own, setting.metre, usual(theirs), lift, amount)
    return own_light.harmonise_person(person, setting, amount, seed)


def _to_the_same_black(own: np.ndarray, theirs: np.ndarray) -> float:
    """The lift that takes one person's darkest colours (N, 3) toward those of others.

    Nearly everyone has a dark somewhere, in hair or a fold, and flare or a faded print greys it.
    """
    ours, wanted = (np.percentile(colours.mean(axis=1), 1.5) for colours in (own, theirs))
    return float(np.clip(BLACK_SHARE * (wanted - ours), -MOST_BLACK, MOST_BLACK / 2))


def _colours(photo: Photo, people: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(N, 3) of the people, of the scenery, and of their skin."""
    grid = Window.over(photo.box, SIZE)
    pixels, labels = photo.view(grid), people.on(grid)
    scenery = ~grown(labels > 0, 2)
    if photo.stored.shape[2] == 4:
        scenery &= photo.window.carry(photo.stored[..., 3], grid) > 0
    skin = among(labels, ALL_SKIN | {Label.FACE})
    return pixels[grown(labels > 0, -1)], pixels[scenery], pixels[grown(skin, -1)]
