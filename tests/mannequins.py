"""Whole figures with exact labels, and the hooks of a transfer run on them."""

from dataclasses import replace

import numpy as np

from wearwhere.core import Edit
from wearwhere.core.imaging import Photo
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, LIMB_OF_PART, Label, Labels, Limb, Part, Parts
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.hooks.people import Joint, Joints
from wearwhere.plugins.appearance_transfer.dress import dress

ROWS, COLUMNS = np.indices((600, 400))
OUTFIT = GARMENTS | {Label.SHOES}
FEET = (Part.LEFT_FOOT, Part.RIGHT_FOOT, Part.LEFT_TOES, Part.RIGHT_TOES)
FOREARMS, HANDS = (Part.LEFT_FOREARM, Part.RIGHT_FOREARM), range(Part.LEFT_HAND, max(Part) + 1)
# The left one of each pair of joints from the eyes to the ankles, in metres from the neck.
STANDING = [(0.03, -0.2), (0.07, -0.18), (0.17, 0), (0.25, 0.26), (0.3, 0.5), (0.1, 0.5)]
STANDING += [(0.14, 0.9), (0.17, 1.3)]


def mannequin(context, random=None, legs=Label.BOTTOM, stride=0, moves=None):
    """In a long-sleeved top. With `random`, or `moves` by joint, their limbs are elsewhere."""
    points = np.array([(0, -0.17), *((s * x, y) for x, y in STANDING for s in (1, -1))])
    points[13:, 0] += stride * np.array([0.5, -0.5, 1, -1])
    for joint, point in (moves or {}).items():
        points[joint] = point
    if random:
        points[[7, 8, 9, 10, 13, 14, 15, 16]] += random.uniform(-0.05, 0.05, (8, 2))
    points = np.vstack([280 * points + (200, 130), np.zeros((6, 2))])
    body, photo = context.call("body_model"), Photo(np.zeros((600, 400, 3), np.uint8))
    joints = Joints(points, np.zeros((23, 3)), (np.arange(23) < 17).astype(float))
    fit = context.call("pose_body", body=body, shape=np.zeros(len(body.shapes)), joints=joints)
    raster = context.call("rasterise", fit=fit, window=photo.window)
    worn = np.where(LIMB_OF_PART >= Limb.LEFT_LEG, legs, Label.TOP).astype(np.uint8)
    worn[[0, Part.PELVIS, Part.NECK, Part.HEAD]] = 0, Label.BOTTOM, Label.SKIN, Label.FACE
    worn[list(FEET)], worn[list(HANDS)] = Label.SHOES, Label.HANDS
    labels = worn[raster.parts]
    return Figure(Photo(LABEL_COLOURS[labels]), fit, raster, labels, raster.parts, labels > 99)


def refitted(context, figure, moves):
    """The keypoints of a fit to exact labels, from joints of which a detector has moved some."""
    fit = figure.fit
    points = figure.project(fit.keypoints)
    for joint, point in moves.items():
        points[joint] = point
    joints = Joints(points, fit.keypoints - fit.joints[0], np.ones(len(Joint)))
    labels, parts = Labels(figure.labels, figure.window), Parts(0 * figure.parts, figure.window)
    inputs = {"joints": joints, "labels": labels, "parts": parts}
    again = context.call("fit", photo=figure.photo, body=context.call("body_model"), **inputs)
    return again.camera.project(again.keypoints)


def relabelled(figure, where, label):
    return replace(figure, labels=np.where(where, np.uint8(label), figure.labels))


def wearing(figure, where, label, colour=None):
    """As `relabelled`, and painted to match."""
    pixels = figure.photo.pixels.copy()
    pixels[where] = LABEL_COLOURS[label] if colour is None else colour
    return replace(relabelled(figure, where, label), photo=Photo(pixels))


def warped(context, source, target, moved=OUTFIT):
    pair = {"source": source, "target": target}
    match = context.call("correspondence", **pair)
    return context.call("warp_garments", **pair, correspondence=match, moved=frozenset(moved))


def dressed(context, source, target, moved=OUTFIT):
    inputs = {"source": source, "target": target, "warp": warped(context, source, target, moved)}
    return context.call("warp_layout", **inputs, moved=frozenset(moved), cut="source").index


def finished(context, source, target, moved=OUTFIT, face=None):
    """The picture after every stage."""
    layers = dress(context, source, target, frozenset(moved), "source", 0.5, face).layers
    return Edit(target.photo, layers, {}, []).image


def painted(context, source, target):
    layout = Labels(dressed(context, source, target), target.window)
    pair = {"source": source, "target": target, "warp": warped(context, source, target)}
    rest = {"moved": OUTFIT, "body_colours": target.pixels, "window": target.window, "seed": 0}
    return context.call("synthesise", **pair, layout=layout, **rest)
