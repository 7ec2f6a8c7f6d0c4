"""Answers of the right type that break their hooks' contracts."""

import os
from dataclasses import replace

import numpy as np

from wearwhere.core import Kind, Operation, Parameter, hookimpl


@hookimpl
def joints(context, photo, person):
    found = context.using(joints="blazepose").call("joints", photo=photo, person=person)
    return replace(found, points=found.points - person.box[:2])


@hookimpl
def refine_face(rendered):
    return np.random.default_rng().integers(256, size=rendered.shape, dtype=np.uint8)


@hookimpl
def complete_colours(colours, known):
    colours[~known] = np.random.default_rng().random()
    return colours


@hookimpl
def matte(labels, window):
    return (labels.on(window) > 0).astype(np.float32)


@hookimpl
def operations():
    def crash(context, photo):
        if photo.name.endswith("b.jpg"):
            os._exit(1)

    return [Operation("crash", "End the process.", crash, (Parameter("photo", Kind.PHOTO, "any"),))]
