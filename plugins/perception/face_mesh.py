"""The `face` hook: the hull of Google's 468-point face mesh."""

import cv2
import numpy as np

from wearwhere.core import Context, ModelStore, hookimpl
from wearwhere.core.imaging import Photo, transform_points
from wearwhere.hooks.people import Face, Head, Joint, Joints, Person
from wearwhere.plugins.perception.blazepose import upright_square
from wearwhere.plugins.perception.lite import lite_network

FOREHEAD, CHIN = 10, 152


@hookimpl
def face(context: Context, photo: Photo, person: Person, joints: Joints) -> Face:
    return find_hull(context.models, photo, person.head, joints)


def find_hull(models: ModelStore, photo: Photo, head: Head, joints: Joints) -> Face:
    network = lite_network(models.path("face-mesh"))
    neck = joints.points[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]].mean(axis=0)
    hips = joints.points[[Joint.LEFT_HIP, Joint.RIGHT_HIP]].mean(axis=0)
    centre, up = head.centre, (neck - hips) * 0.7 * head.size / (np.hypot(*(neck - hips)) + 1e-6)
    for _ in range(2):  # the first pass frames the second
        matrix = upright_square(centre, up, network.side)
        landmarks, presence = network(photo.warp(matrix, (network.side,) * 2) / np.float32(255))
        points = transform_points(np.linalg.inv(matrix), landmarks.reshape(-1, 3)[:, :2] - 0.5)
        centre, up = points.mean(axis=0), 0.6 * (points[FOREHEAD] - points[CHIN])
    if presence.item() < 0 or np.hypot(*(centre - head.centre)) > head.size:
        return Face(np.zeros((0, 2), np.float32))
    return Face(cv2.convexHull(points)[:, 0], points)
