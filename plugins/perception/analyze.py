"""`analyze`: everything that perception and the fit know about a photo, as files."""

import json
from typing import Any

import cv2
import numpy as np

from wearwhere.core import Context, Report
from wearwhere.core.imaging import Photo, Window, encode_indices, encode_png, intersect_boxes
from wearwhere.core.imaging.edges import enlarge_index
from wearwhere.hooks.labels import PUBLIC_LABEL
from wearwhere.hooks.palette import DISTINCT_COLOURS, LABEL_COLOURS, tinted
from wearwhere.hooks.people import SEEN, Joint
from wearwhere.hooks.subjects import Subject, everyone

FORMAT = 1
BONES = [
    (Joint[f"{side}_{start}"], Joint[f"{side}_{end}"])
    for side in ("LEFT", "RIGHT")
    for chain in [("WRIST", "ELBOW", "SHOULDER", "HIP", "KNEE", "ANKLE", "TOE")]
    for start, end in zip(chain, chain[1:], strict=False)
] + [(Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER), (Joint.LEFT_HIP, Joint.RIGHT_HIP)]


def analyze(context: Context, photo: Photo) -> Report:
    subjects = everyone(context, photo)
    people = []
    for subject in subjects:
        context.progress(f"Analysing person {subject.number} of {len(subjects)}")
        people.append(_describe(subject))
    instances, labels = full_size_maps(photo, subjects)
    overlay = _overlay(photo, subjects, labels)
    context.step("people", lambda: tinted(photo.pixels, instances, DISTINCT_COLOURS))
    context.step("labels", lambda: tinted(photo.pixels, labels, LABEL_COLOURS))
    context.step("fits", lambda: tinted(photo.pixels, _parts(photo, subjects), DISTINCT_COLOURS))
    details = {"width": photo.box[2], "height": photo.box[3], "people": people}

    def files() -> dict[str, bytes]:
        contents = {
            "overlay.png": encode_png(overlay),
            "instances.png": encode_indices(instances, DISTINCT_COLOURS),
            "labels.png": encode_indices(labels, LABEL_COLOURS),
        }
        for subject in subjects:
            own, parts = labels * (instances == subject.number), _parts(photo, [subject])
            contents[f"person-{subject.number}/labels.png"] = encode_indices(own, LABEL_COLOURS)
            contents[f"person-{subject.number}/parts.png"] = encode_indices(parts, DISTINCT_COLOURS)
        return {**contents, "people.json": json.dumps({"version": FORMAT, **details}).encode()}

    notes = [f"Person {p['number']}: box {p['box']}, fit IoU {p['fit_iou']:.2f}" for p in people]
    stale = ("person-[0-9]*/labels.png", "person-[0-9]*/parts.png")
    return Report(overlay, files, details, notes or ["Found nobody."], replaces=stale)


def full_size_maps(photo: Photo, subjects: list[Subject]) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's person number and public label, both (H, W) uint8."""
    instances, labels, surest = (np.zeros(photo.window.shape, np.uint8) for _ in range(3))
    for subject in subjects:
        own = subject.labels
        window = Window.over(intersect_boxes(own.window.box, photo.box))
        index = enlarge_index(own.index, own.window, photo, window)
        certainty = np.maximum(own.certainty_on(window), 1) * (index > 0)
        won = certainty > surest[window.slices]
        for target, value in ((instances, subject.number or 1), (labels, PUBLIC_LABEL.take(index))):
            np.copyto(target[window.slices], np.asarray(value, np.uint8), where=won)
        np.copyto(surest[window.slices], certainty, where=won)
    return instances, labels


def _describe(subject: Subject) -> dict[str, Any]:
    def listed(values: np.ndarray, decimals: int) -> list[Any]:
        return list(values.astype(float).round(decimals).tolist())

    joints, fit = subject.joints, subject.fit
    names = [joint.name.lower() for joint in Joint]
    in_image = np.column_stack([joints.points, joints.confidence])
    return {
        **subject.summary(),
        "head": {name: round(value, 1) for name, value in subject.person.head._asdict().items()},
        "joints": dict(zip(names, listed(in_image, 2), strict=True)),
        "joints_3d": dict(zip(names, listed(fit.keypoints, 3), strict=True)),
        "face": listed(subject.face.hull, 1),
        "camera": {"focal": fit.camera.focal, "centre": list(fit.camera.centre)},
    }


def _parts(photo: Photo, subjects: list[Subject]) -> np.ndarray:
    parts = np.zeros(photo.window.shape, np.uint8)
    for subject in subjects:
        window = Window.over(subject.extent)
        drawn = subject.raster(window).parts
        np.copyto(parts[window.slices], drawn, where=drawn > 0)
    return parts


def _overlay(photo: Photo, subjects: list[Subject], labels: np.ndarray) -> np.ndarray:
    overlay = tinted(photo.pixels, labels, LABEL_COLOURS)
    for subject in subjects:
        colour = DISTINCT_COLOURS[subject.number].tolist()
        size = subject.person.head.size
        pen = (colour, max(round(size / 25), 1), cv2.LINE_AA)
        joints = subject.joints
        lines = [joints.points[list(b)] for b in BONES if joints.confidence[list(b)].min() > SEEN]
        lines += [subject.face.hull] if len(subject.face.hull) else []
        cv2.polylines(overlay, [line.round().astype(np.int32) for line in lines], True, *pen)
        x, y, width, height = (round(value) for value in subject.box)
        cv2.rectangle(overlay, (x, y), (x + width, y + height), *pen)
        scale = max(size / 50, 0.5)
        corner = (x + round(4 * scale), y + round(26 * scale))
        cv2.putText(overlay, str(subject.number), corner, cv2.FONT_HERSHEY_SIMPLEX, scale, *pen)
    return overlay
