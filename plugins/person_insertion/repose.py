"""`repose`: a person in a new pose, on the same canvas."""

import numpy as np

from wearwhere.core import Context, Document, Edit, InputError, Pick
from wearwhere.core.imaging import Photo
from wearwhere.hooks.bodies import Fit
from wearwhere.hooks.choice import choose
from wearwhere.hooks.people import Joints
from wearwhere.hooks.staging import as_source
from wearwhere.hooks.subjects import Subject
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
    def fitted(
        photo: Photo, pick: Pick | None, corrected: np.ndarray | None
    ) -> tuple[Subject, Fit]:
        subject = choose(context, photo, pick, corrected)
        return subject, subject.fit

    if isinstance(pose, Document):
        joints = read_pose(pose, person.box)
        subject, own = fitted(person, who, labels)
    else:
        ours, theirs = context.together(
            lambda: fitted(person, who, labels), lambda: fitted(pose, None, None)
        )
        subject, own = ours
        joints = _joints_on(person, own, pose, theirs[1])
    fit = context.call("pose_body", body=context.call("body_model"), shape=own.shape, joints=joints)
    posed = pose_person(context, as_source(subject, person), fit, person)
    if posed is None or not posed.layout.any():
        raise InputError(f"{pose.name}: this pose lies outside {person.name}")
    return redraw(context, subject, posed)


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
