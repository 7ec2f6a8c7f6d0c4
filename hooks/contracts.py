"""What `plugins check` holds each hook's answer to, and the photos that it tries them on.

Each function is named after its hook, and takes the `answer` and whichever inputs it needs.
"""

from typing import Any

import cv2
import numpy as np

from wearwhere.core import Host, Kind, expect
from wearwhere.core.imaging import (
    Box,
    Photo,
    Window,
    box_holds,
    grow_box,
    intersect_boxes,
    read_photo,
)
from wearwhere.hooks.bodies import PARENTS, Body, Fit, Raster, Surface
from wearwhere.hooks.choice import choose
from wearwhere.hooks.figures import Correspondence, Figure, Painting, Section, Warp
from wearwhere.hooks.labels import PUBLIC_LABEL, IndexMap, Label, Labels, among
from wearwhere.hooks.people import SEEN, Face, Joint, Joints, Person
from wearwhere.hooks.poses import Pose
from wearwhere.hooks.renderings import Rendering, Setting

MARGINS = (
    150,
    0,
    420,
    260,
)  # top, bottom, left, right: off centre, so that a crop's coordinates show
NEAR = 0.15  # metres


def samples(host: Host) -> dict[Kind, Any]:
    astronaut, hopper = (
        read_photo(host.models.path(n)).pixels for n in ("astronaut", "grace-hopper")
    )
    astronaut, hopper = (
        cv2.copyMakeBorder(p, *MARGINS, cv2.BORDER_CONSTANT, value=(150,) * 3)
        for p in (astronaut, hopper)
    )
    edited = Photo(hopper)
    labels = choose(host.context(host.manifest.defaults), edited, None).labels
    closer = cv2.warpAffine(
        hopper, cv2.getRotationMatrix2D((680, 420), 0, 1.25), hopper.shape[1::-1]
    )
    layout = np.roll(PUBLIC_LABEL[labels.on(edited.window)], 20, axis=1)
    return {
        Kind.PHOTO: astronaut,
        Kind.EDITED_PHOTO: hopper,
        Kind.PHOTO_OR_JSON: closer,
        Kind.LABEL_MAP: layout,
    }


def _array(name: str, values: np.ndarray, shape: tuple[int, ...], kind: type = np.number) -> None:
    expect(values.shape == shape, f"{name} has the shape {values.shape}, not {shape}")
    expect(np.issubdtype(values.dtype, kind), f"{name} is {values.dtype}, not {kind.__name__}")
    expect(np.isfinite(values).all(), f"{name} is not finite")


def _within(name: str, values: np.ndarray, least: float, most: float) -> None:
    expect(
        values.size == 0 or (least <= values.min() and values.max() <= most),
        f"{name} must be from {least} to {most}",
    )


def _on_head(name: str, point: np.ndarray, person: Person) -> None:
    near = np.hypot(*(point - person.head.centre)) < person.head.size
    expect(near, f"{name} is not at the person's head: give photo pixels, x then y")


def find_people(answer: list[Person], photo: Photo) -> None:
    expect(
        answer and all(isinstance(each, Person) for each in answer),
        "it must list a Person for a portrait",
    )
    for person in answer:
        expect(min(intersect_boxes(person.box, photo.box)[2:]) > 0, "a box is outside the photo")
        expect(
            person.head.size > 2
            and box_holds(grow_box(person.box, person.head.size), person.head.centre),
            "a head is outside its box",
        )
        _within("score", np.array(person.score), 0, 1)
    main = max(answer, key=lambda person: person.head.size).head
    expect(
        main.x > MARGINS[2] and main.y > MARGINS[0],
        "the head is not where the portrait's is: give photo pixels",
    )


def joints(answer: Joints, person: Person) -> None:
    _array("points", answer.points, (len(Joint), 2))
    _within("confidence", answer.confidence, 0, 1)
    _within("world, in metres from the hips,", answer.world, -2, 2)
    _on_head("the nose", answer.points[Joint.NOSE], person)
    left, right = answer.points[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER], 0]
    expect(left > right, "left must be the person's own left")


def clothing_labels(answer: IndexMap, person: Person) -> None:
    x, y, size = person.head
    on_chest = answer.on(Window((x - size / 2, y + size, size, size), 8, 8))
    expect(
        on_chest.any(), "the map is empty on the person's chest: its window must be in photo pixels"
    )
    inside = answer.window.area_under(Window.over(grow_box(person.box, size)))
    expect(
        np.count_nonzero(answer.index[inside]) > 0.8 * np.count_nonzero(answer.index),
        "much of the map lies off the person",
    )


body_parts = clothing_labels


def face(answer: Face, person: Person) -> None:
    _array("hull", answer.hull, (len(answer.hull), 2))
    if len(answer.hull):
        _on_head("the hull", answer.hull.mean(axis=0), person)
    if answer.landmarks is not None:
        _array("landmarks", answer.landmarks, (len(answer.landmarks), 2))


def describe(answer: np.ndarray) -> None:
    _array("the descriptor", answer, (384,), np.float32)
    _within("its length", np.array(np.linalg.norm(answer)), 0.99, 1.01)


def body_model(answer: Body) -> None:
    surface, count = answer.surface, len(answer.surface.rest)
    _array("skinning", surface.skinning, (count, len(PARENTS)))
    _array("private", surface.private, (count, 2))
    _array("shapes", answer.shapes, (len(answer.joint_shapes), count, 3))
    _array("keypoints", answer.keypoints, (len(Joint), count))
    _within("triangles", surface.triangles, 0, count - 1)
    _within("each vertex's skinning", surface.skinning.sum(axis=1), 0.99, 1.01)
    _within("its height in metres", np.ptp(surface.rest[:, 1]), 1, 2.5)
    nose, shoulder, ankle = (
        answer.keypoints[[Joint.NOSE, Joint.LEFT_SHOULDER, Joint.LEFT_ANKLE]] @ surface.rest
    )
    expect(
        nose[1] < ankle[1] and shoulder[0] > 0 and nose[2] < shoulder[2],
        "at rest it must face the camera, with y down",
    )


def fit(answer: Fit, joints: Joints) -> None:
    _array("vertices", answer.vertices, answer.surface.rest.shape)
    _array("joints", answer.joints, (len(PARENTS), 3))
    _array("keypoints", answer.keypoints, (len(Joint), 3))
    expect(answer.vertices[:, 2].min() > 0, "the body must be in front of the camera")
    misses = np.linalg.norm(answer.camera.project(answer.keypoints) - joints.points, axis=1)
    expect(
        np.median(misses[joints.confidence > SEEN]) < NEAR * answer.pixels_per_metre,
        "its keypoints are not seen on the joints",
    )


pose_body = fit


def placement(answer: list[Pose], frame: Box, count: int) -> None:
    expect(
        len(answer) == count and all(isinstance(each, Pose) for each in answer),
        f"it must list {count} of Pose",
    )
    for pose in answer:
        _array("points", pose.points, pose.points.shape)
        _array("seen", pose.seen, pose.seen.shape, np.bool_)
        expect(
            box_holds(grow_box(frame, 1), pose.points[pose.seen]).all(),
            "a point outside the frame is seen",
        )
    expect(np.median([pose.place[2] for pose in answer]) > 20, "the poses must be in photo pixels")


def rasterise(answer: Raster, fit: Fit, window: Window) -> None:
    _array("triangle", answer.triangle, window.shape, np.integer)
    _array("weights", answer.weights, (*window.shape, 3))
    _array("disparity", answer.disparity, window.shape)
    _array("visible", answer.visible, (len(fit.vertices),), np.bool_)
    pixels = np.argwhere(answer.mask)[:, ::-1]
    misses = window.from_photo(answer.interpolate(fit.points)[answer.mask]) - pixels
    expect(
        len(pixels) and np.median(np.abs(misses)) < 1,
        "its triangles are not where the camera sees them",
    )


def correspondence(answer: Correspondence, source: Figure, target: Figure) -> None:
    _array("points", answer.points, (*target.window.shape, 2))
    _array("seen", answer.seen, target.window.shape, np.bool_)
    expect(
        answer.seen.any() and _on_person(source, answer.points[answer.seen]),
        "its points are not on the source, in photo pixels",
    )


def _on_person(figure: Figure, points: np.ndarray) -> bool:
    return bool(box_holds(grow_box(figure.window.box, 8), points).mean() > 0.9)


def complete_colours(
    answer: np.ndarray, surface: Surface, colours: np.ndarray, known: np.ndarray
) -> None:
    _array("colours", answer, surface.rest.shape)
    _within("colours", answer, -1, 256)
    expect(
        np.allclose(answer[known], colours[known], atol=0.5), "it changed colours that were known"
    )


def part_feet(answer: IndexMap, figure: Figure, sections: np.ndarray) -> None:
    parted, feet = answer.on(figure.window), (Section.LEFT_FOOT, Section.RIGHT_FOOT)
    expect((parted == sections)[~among(sections, feet)].all(), "it changed more than the feet")
    expect(among(parted[among(sections, feet)], (0, *feet)).all(), "it made a foot something else")


def complete_labels(answer: Labels, figure: Figure, hidden: np.ndarray) -> None:
    same = answer.on(figure.window) == figure.labels
    expect(same[~hidden & (figure.labels > 0)].mean() > 0.9, "it changed labels that were in view")


def warp_garments(answer: Warp, source: Figure, target: Figure) -> None:
    expect(any(piece.shown.any() for piece in answer.pieces), "it moved nothing")
    for piece in answer.pieces:
        shape = target.labels[piece.area].shape
        _array("labels", piece.labels, shape, np.uint8)
        _array("shown", piece.shown, shape, np.bool_)
        _array("field", piece.field, (*shape, 2), np.float32)
        _within("labels", piece.labels, 0, max(Label))
        expect(
            not piece.shown.any() or _on_person(source, piece.field[piece.shown]),
            "a field is not on the source, in photo pixels",
        )


def warp_layout(answer: Labels, target: Figure) -> None:
    covered = answer.on(target.window)[target.labels > 0] > 0
    expect(covered.mean() > 0.5, "the layout is not on the target")


def synthesise(answer: Painting, target: Figure, window: Window) -> None:
    fill_background(answer, target.window, window)
    for name, values in (("alpha", answer.alpha), ("cloth", answer.cloth)):
        if values is not None:
            _array(name, values, window.shape, np.uint8)


lay_pixels = synthesise


def fill_background(answer: Painting, grid: Window, window: Window) -> None:
    expect(answer.window == window, "it must paint on the window that it is given")
    _array("pixels", answer.pixels, (*window.shape, 3), np.uint8)
    _array("invented", answer.invented, grid.shape, np.bool_)


def harmonise(answer: Painting, target: Figure, painting: Painting) -> None:
    fill_background(answer, target.window, painting.window)


def render_person(answer: Rendering, window: Window) -> None:
    expect(answer.window == window, "it must render on the window that it is given")
    _array("pixels", answer.pixels, (*window.shape, 3), np.uint8)
    matte(answer.alpha, window)


def harmonise_person(answer: Rendering, person: Rendering) -> None:
    render_person(answer, person.window)


def refine_face(answer: np.ndarray, rendered: np.ndarray) -> None:
    _array("the face", answer, rendered.shape, np.uint8)


def matte(answer: np.ndarray, window: Window) -> None:
    _array("alpha", answer, window.shape, np.uint8)
    expect(answer.max() > 200, "alpha runs from 0 to 255")


def enlarge(answer: np.ndarray, pixels: np.ndarray) -> None:
    _array("the picture", answer, (2 * pixels.shape[0], 2 * pixels.shape[1], 3), np.uint8)


def shadow(answer: Rendering, setting: Setting) -> None:
    window = Window.over(intersect_boxes(answer.window.box, setting.photo.box))
    expect(answer.window == window, "its window must be at full size, inside the photo")
    _array("alpha", answer.alpha, window.shape, np.uint8)
    _array("pixels", answer.pixels, (*window.shape, 3), np.uint8)
