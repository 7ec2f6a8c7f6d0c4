"""Perception: who is in a photo, and what they wear. One chosen plugin answers each hook."""

import numpy as np

from wearwhere.core import Context, cached, hookspec
from wearwhere.core.imaging import Box, Photo
from wearwhere.hooks.labels import Labels, Parts
from wearwhere.hooks.people import Face, Joints, Person


@hookspec
@cached
def find_people(context: Context, photo: Photo, at: tuple[float, ...] | None) -> list[Person]:
    """Finding people.

    Return everyone, in any order. With `at`, a point (x, y) or a box where the user says that
    someone was missed, look harder and return only the person there, if there is one.
    """


@hookspec
@cached
def joints(context: Context, photo: Photo, person: Person) -> Joints:
    """Finding joints."""


@hookspec
@cached
def clothing_labels(context: Context, photo: Photo, person: Person, joints: Joints) -> Labels:
    """Labelling clothes.

    Label this person alone: their neighbours are background. The map may cover any window, at any
    resolution; `photo.window` is the whole photo at full size.
    """


@hookspec
@cached
def body_parts(context: Context, photo: Photo, person: Person, joints: Joints) -> Parts:
    """Labelling body parts.

    Clothes count as the part that they cover.
    """


@hookspec
@cached
def face(context: Context, photo: Photo, person: Person, joints: Joints) -> Face:
    """Outlining the face."""


@hookspec
def describe(context: Context, photo: Photo, box: Box) -> np.ndarray:
    """Describing the face.

    Return a unit vector (384,) float32 for what is in `box`. FRN and the reader of skin tone were
    trained on the built-in one's.
    """
