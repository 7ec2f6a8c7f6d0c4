"""`repose`: a person in a new pose, on the same canvas."""

from dataclasses import replace

import numpy as np

from wearwhere.core import Context, Document, Edit, InputError, Pick
from wearwhere.core.imaging import Photo
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.choice import choose
from wearwhere.hooks.people import Joints
from wearwhere.hooks.staging import as_source
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.border import Framed
from wearwhere.plugins.person_insertion.openpose import read_pose
from wearwhere.plugins.person_insertion.posing import pose_person
from wearwhere.plugins.person_insertion.redraw import redraw

SAME_SHAPE = 1.2  # between two photos' aspect ratios


def repose(
    context: Context,
    person: Photo,
    pose: Photo | Document,
    who: Pick | None,
    labels: np.ndarray | None,
) -> Edit:
    framed = Framed.of(person)
    canvas = framed.picture
    if isinstance(who, tuple) and canvas is not person:
        who = tuple((choose(context, person, who).person.head.centre - framed.corner).tolist())

    def fitted() -> Subject:
        corrected = None if labels is None else labels[framed.window.slices]
        subject = choose(context, canvas, who, corrected)
        _ = subject.fit  # while the other photo is analysed
        return subject

    if isinstance(pose, Document):
        joints, subject = read_pose(pose, person.box), fitted()
        joints = replace(joints, points=joints.points - framed.corner)
    else:
        theirs = Framed.of(pose).picture
        subject, model = context.together(
            fitted, lambda: choose(context, theirs, None, rough=True).fit
        )
        joints = _joints_on(canvas, subject.fit, theirs, model)
    body = context.call("body_model")
    fit = context.call("pose_body", body=body, shape=subject.fit.shape, joints=joints)
    posed = pose_person(context, as_source(subject, canvas), fit, canvas)
    if posed is None or not posed.layout.any():
        raise InputError(f"{pose.name}: this pose lies outside {person.name}")
    edit = redraw(context, subject, posed)
    edit.details["person"]["box"] = framed.box_of(edit.details["person"]["box"])
    return framed.restored(edit)


def _joints_on(canvas: Photo, own: Fit, photo: Photo, model: Fit) -> Joints:
    """A photo of the canvas's shape gives its framing too. Otherwise the person stays put."""
    size, theirs = np.array(canvas.box[2:]), np.array(photo.box[2:])
    zooms = size / theirs
    if zooms.max() < SAME_SHAPE * zooms.min():
        zoom = float(zooms.min())
        shift = (size - zoom * theirs) / 2
    else:
        zoom = own.pixels_per_metre / model.pixels_per_metre
        shift = own.camera.project(own.joints[0]) - zoom * model.camera.project(model.joints[0])
    points = zoom * model.camera.project(model.keypoints) + shift
    return Joints(points, model.keypoints - model.joints[0], np.ones(len(points)))
